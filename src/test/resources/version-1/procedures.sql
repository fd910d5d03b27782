-- Splits a list such as [a],[b] or [dbo].[a],[dbo].[b] into its items, which stay quoted.
-- OPENJSON and STRING_SPLIT would need compatibility level 130.
CREATE PROCEDURE dbo.ChangeStreaming_Names
    @list nvarchar(max)
AS
BEGIN
    SET NOCOUNT ON;
    DECLARE @names TABLE (Quoted nvarchar(600) NOT NULL);

    -- With escaped brackets masked, "]," can only end an item.
    DECLARE @masked nvarchar(max) = REPLACE(@list COLLATE Latin1_General_BIN2, N']]', N'__') + N',';
    DECLARE @start int = 1;
    DECLARE @end int = CHARINDEX(N'],', @masked COLLATE Latin1_General_BIN2);
    WHILE @end > 0
    BEGIN
        INSERT INTO @names (Quoted)
        VALUES (LTRIM(SUBSTRING(@list COLLATE Latin1_General_BIN2, @start, @end - @start + 1)));
        SET @start = @end + 2;
        SET @end = CHARINDEX(N'],', @masked COLLATE Latin1_General_BIN2, @start);
    END;
    SELECT Quoted FROM @names;
END
GO
-- Checks a zone name, or replaces NULL by the server's own zone. It stays NULL where the server does not tell.
CREATE PROCEDURE dbo.ChangeStreaming_Zone
    @zone nvarchar(128) OUTPUT
AS
BEGIN
    SET NOCOUNT ON;
    DECLARE @now datetimeoffset = SYSDATETIMEOFFSET(), @given nvarchar(128) = @zone, @offset int;
    BEGIN TRY
        -- Dynamic, because the function does not compile before SQL Server 2022.
        IF @given IS NULL
            EXEC sp_executesql N'SELECT @id = CURRENT_TIMEZONE_ID()', N'@id nvarchar(128) OUTPUT', @zone OUTPUT;
        SET @offset = DATEPART(TZOFFSET, @now AT TIME ZONE @zone);
    END TRY
    BEGIN CATCH
        SET @offset = NULL;
    END CATCH;

    IF @given IS NOT NULL AND @offset IS NULL
        THROW 50012, N'The server does not know that time zone. Give a name from sys.time_zone_info.', 1;
    -- On Linux the server can name a zone that its clock does not follow.
    IF @given IS NULL AND (@offset IS NULL OR @offset <> DATEPART(TZOFFSET, @now))
        SET @zone = NULL;
END
GO
-- One row on the database as a whole. A fact that the caller may not see, or the server lacks, is NULL.
CREATE PROCEDURE dbo.ChangeStreaming_Database
    @zone nvarchar(128) = NULL
AS
BEGIN
    SET NOCOUNT ON;
    DECLARE @max_lsn binary(10) = sys.fn_cdc_get_max_lsn(), @now datetimeoffset = SYSDATETIMEOFFSET();
    DECLARE @fork nvarchar(36), @retention bigint;

    EXEC dbo.ChangeStreaming_Zone @zone OUTPUT;
    IF @zone IS NOT NULL
        SET @now = @now AT TIME ZONE @zone;

    -- These are dynamic, because each names an object that some editions lack.
    BEGIN TRY
        EXEC sp_executesql
            N'SELECT @fork = CAST(recovery_fork_guid AS nvarchar(36))
              FROM sys.database_recovery_status WHERE database_id = DB_ID()',
            N'@fork nvarchar(36) OUTPUT', @fork OUTPUT;
    END TRY
    BEGIN CATCH
        SET @fork = NULL;
    END CATCH;
    BEGIN TRY
        IF OBJECT_ID(N'cdc.cdc_jobs') IS NOT NULL
            EXEC sp_executesql
                N'SELECT @minutes = retention FROM cdc.cdc_jobs WHERE job_type = N''cleanup''',
                N'@minutes bigint OUTPUT', @retention OUTPUT;
        ELSE IF HAS_PERMS_BY_NAME(N'msdb.dbo.cdc_jobs', N'OBJECT', N'SELECT') = 1
            EXEC sp_executesql
                N'SELECT @minutes = retention FROM msdb.dbo.cdc_jobs
                  WHERE job_type = N''cleanup'' AND database_id = DB_ID()',
                N'@minutes bigint OUTPUT', @retention OUTPUT;
    END TRY
    BEGIN CATCH
        SET @retention = NULL;
    END CATCH;

    SELECT @max_lsn AS MaxLsn,
           (SELECT tran_end_time FROM cdc.lsn_time_mapping WHERE start_lsn = @max_lsn) AS MaxLsnTime,
           (SELECT MIN(start_lsn) FROM cdc.change_tables WHERE start_lsn > 0x00000000000000000000) AS MinLsn,
           CAST(SYSUTCDATETIME() AS datetime2(3)) AS UtcNow,
           CAST(CASE WHEN @zone IS NULL THEN 0 ELSE 1 END AS bit) AS ZoneKnown,
           DATEPART(TZOFFSET, @now) AS UtcOffsetMinutes,
           @fork AS RecoveryFork,
           @retention AS RetentionMinutes,
           CAST(CASE WHEN IS_MEMBER(N'db_owner') = 1 OR IS_SRVROLEMEMBER(N'sysadmin') = 1 THEN 1 ELSE 0 END AS bit)
               AS CanManage;
END
GO
-- The server's offset from UTC at one of its local times. The repeated autumn hour counts as its first pass.
CREATE PROCEDURE dbo.ChangeStreaming_UtcOffset
    @local_time datetime2(3),
    @zone nvarchar(128) = NULL
AS
BEGIN
    SET NOCOUNT ON;
    EXEC dbo.ChangeStreaming_Zone @zone OUTPUT;
    IF @zone IS NULL
        SELECT DATEPART(TZOFFSET, SYSDATETIMEOFFSET()) AS OffsetMinutes;
    ELSE
        SELECT DATEPART(TZOFFSET, @local_time AT TIME ZONE @zone) AS OffsetMinutes;
END
GO
-- The first commit at or after a UTC time, and the last at or before it.
-- In the repeated autumn hour a range built from these is too wide, never too narrow.
CREATE PROCEDURE dbo.ChangeStreaming_LsnAt
    @utc_time datetime2(3),
    @zone nvarchar(128) = NULL
AS
BEGIN
    SET NOCOUNT ON;
    DECLARE @offset int = DATEPART(TZOFFSET, SYSDATETIMEOFFSET());
    EXEC dbo.ChangeStreaming_Zone @zone OUTPUT;
    IF @zone IS NOT NULL
        SET @offset = DATEPART(TZOFFSET, TODATETIMEOFFSET(@utc_time, 0) AT TIME ZONE @zone);

    -- As a datetime it is rounded as the commit times are, so that one of those matches itself.
    DECLARE @local datetime = DATEADD(MINUTE, @offset, @utc_time);
    SELECT (SELECT MIN(start_lsn) FROM cdc.lsn_time_mapping WHERE tran_end_time >= @local) AS FirstLsn,
           (SELECT MAX(start_lsn) FROM cdc.lsn_time_mapping WHERE tran_end_time <= @local) AS LastLsn;
END
GO
-- For each table in a list such as [dbo].[Person],[hr].[Job], whatever its letter case: a row for each of its
-- columns (Instance is NULL), and a row for each captured column of each of its capture instances.
CREATE PROCEDURE dbo.ChangeStreaming_Catalog
    @tables nvarchar(max)
AS
BEGIN
    SET NOCOUNT ON;
    DECLARE @names TABLE (Quoted nvarchar(600) NOT NULL);
    DECLARE @sources TABLE (ObjectId int PRIMARY KEY, SchemaName nvarchar(128), TableName nvarchar(128));
    DECLARE @instances TABLE (ObjectId int PRIMARY KEY, ChangeTable nvarchar(300), Readable bit, NewestLsn binary(10));

    INSERT INTO @names (Quoted) EXEC dbo.ChangeStreaming_Names @tables;
    INSERT INTO @sources (ObjectId, SchemaName, TableName)
    SELECT t.object_id, s.name, t.name
    FROM sys.tables t
    JOIN sys.schemas s ON s.schema_id = t.schema_id
    WHERE LOWER((QUOTENAME(s.name) + N'.' + QUOTENAME(t.name)) COLLATE Latin1_General_BIN2)
          IN (SELECT LOWER(Quoted COLLATE Latin1_General_BIN2) FROM @names);

    INSERT INTO @instances (ObjectId, ChangeTable, Readable)
    SELECT i.object_id, N'cdc.' + QUOTENAME(i.capture_instance + N'_CT'), 0
    FROM cdc.change_tables i
    JOIN @sources s ON s.ObjectId = i.source_object_id;

    -- Before StartLsn is read: cleanup raises that first and deletes afterwards, so rows that are missed
    -- here because cleanup took them always show as a raised StartLsn.
    DECLARE @id int = (SELECT MIN(ObjectId) FROM @instances);
    DECLARE @change_table nvarchar(300), @sql nvarchar(max), @newest binary(10);
    WHILE @id IS NOT NULL
    BEGIN
        SELECT @change_table = ChangeTable FROM @instances WHERE ObjectId = @id;
        IF HAS_PERMS_BY_NAME(@change_table, N'OBJECT', N'SELECT') = 1
        BEGIN
            SET @sql = N'SET @lsn = (SELECT TOP (1) [__$start_lsn] FROM ' + @change_table
                + N' ORDER BY [__$start_lsn] DESC)';
            EXEC sp_executesql @sql, N'@lsn binary(10) OUTPUT', @newest OUTPUT;
            UPDATE @instances SET Readable = 1, NewestLsn = @newest WHERE ObjectId = @id;
        END;
        SET @id = (SELECT MIN(ObjectId) FROM @instances WHERE ObjectId > @id);
    END;

    -- 240 is the system type of every CLR type.
    SELECT s.SchemaName, s.TableName, s.ObjectId,
           CAST(NULL AS nvarchar(128)) COLLATE DATABASE_DEFAULT AS Instance,
           CAST(NULL AS datetime) AS InstanceCreated,
           CAST(NULL AS binary(10)) AS StartLsn,
           CAST(NULL AS datetime) AS StartTime,
           CAST(NULL AS binary(10)) AS NewestLsn,
           CAST(NULL AS bit) AS Readable,
           CAST(c.name AS nvarchar(128)) COLLATE DATABASE_DEFAULT AS ColumnName,
           c.column_id AS ColumnId,
           COALESCE(TYPE_NAME(CASE c.system_type_id WHEN 240 THEN c.user_type_id ELSE c.system_type_id END), N'clr')
               COLLATE DATABASE_DEFAULT AS TypeName,
           CAST(c.max_length AS int) AS MaxLength,
           c.is_computed AS IsComputed,
           c.is_column_set AS IsColumnSet,
           CAST(k.key_ordinal AS int) AS KeyOrdinal,
           CAST(NULL AS int) AS ColumnOrdinal
    FROM @sources s
    JOIN sys.columns c ON c.object_id = s.ObjectId
    LEFT JOIN (sys.indexes p
               JOIN sys.index_columns k ON k.object_id = p.object_id AND k.index_id = p.index_id AND k.key_ordinal > 0)
        ON p.object_id = c.object_id AND p.is_primary_key = 1 AND k.column_id = c.column_id
    UNION ALL
    SELECT s.SchemaName, s.TableName, s.ObjectId,
           i.capture_instance COLLATE DATABASE_DEFAULT, i.create_date, i.start_lsn, m.tran_end_time,
           n.NewestLsn, n.Readable,
           CAST(cc.column_name AS nvarchar(128)) COLLATE DATABASE_DEFAULT, cc.column_id,
           COALESCE(TYPE_NAME(CASE c.system_type_id WHEN 240 THEN c.user_type_id ELSE c.system_type_id END)
                        COLLATE DATABASE_DEFAULT,
                    cc.column_type COLLATE DATABASE_DEFAULT),
           CAST(c.max_length AS int), cc.is_computed, CAST(0 AS bit), CAST(NULL AS int), cc.column_ordinal
    FROM @instances n
    JOIN cdc.change_tables i ON i.object_id = n.ObjectId
    JOIN @sources s ON s.ObjectId = i.source_object_id
    JOIN cdc.captured_columns cc ON cc.object_id = i.object_id
    LEFT JOIN cdc.lsn_time_mapping m ON m.start_lsn = i.start_lsn
    -- A change table starts with five columns of CDC's own. One that the caller may not read shows no columns.
    LEFT JOIN sys.columns c ON c.object_id = i.object_id AND c.column_id = cc.column_ordinal + 5
    ORDER BY ObjectId, InstanceCreated, Instance, ColumnOrdinal, ColumnId;
END
GO
-- Splits a range of LSNs, both ends included, into runs of whole transactions. A run ends with the transaction
-- that holds its row number @rows.
CREATE PROCEDURE dbo.ChangeStreaming_Cuts
    @capture_instance nvarchar(128),
    @from_lsn binary(10),
    @to_lsn binary(10),
    @rows int
AS
BEGIN
    SET NOCOUNT ON;
    IF @from_lsn IS NULL OR @to_lsn IS NULL OR @rows IS NULL OR @rows < 1
        THROW 50012, N'Give @from_lsn, @to_lsn, and @rows of at least 1.', 1;

    DECLARE @change_table nvarchar(300) = (
        SELECT N'cdc.' + QUOTENAME(capture_instance + N'_CT')
        FROM cdc.change_tables WHERE capture_instance = @capture_instance);
    IF @change_table IS NULL
        THROW 50010, N'That capture instance does not exist. Changes that were not read from it are gone.', 1;

    -- Each step is a seek in the clustered index that reads no further than the run's end.
    DECLARE @range nvarchar(max) = N' FROM ' + @change_table + N' WHERE [__$start_lsn] >= @from AND [__$start_lsn] <= ';
    DECLARE @sql nvarchar(max) = N'
        SET @last = (SELECT [__$start_lsn]' + @range + N'@to
                     ORDER BY [__$start_lsn] OFFSET @skip ROWS FETCH NEXT 1 ROWS ONLY);
        IF @last IS NULL
            SET @last = (SELECT TOP (1) [__$start_lsn]' + @range + N'@to ORDER BY [__$start_lsn] DESC);
        SET @count = (SELECT COUNT_BIG(*)' + @range + N'@last);';

    DECLARE @runs TABLE (LastLsn binary(10) NOT NULL, ChangeRows bigint NOT NULL);
    DECLARE @skip int = @rows - 1, @last binary(10), @count bigint;
    WHILE @from_lsn <= @to_lsn
    BEGIN
        EXEC sp_executesql @sql,
            N'@from binary(10), @to binary(10), @skip int, @last binary(10) OUTPUT, @count bigint OUTPUT',
            @from_lsn, @to_lsn, @skip, @last OUTPUT, @count OUTPUT;
        IF @last IS NULL
            BREAK;
        INSERT INTO @runs (LastLsn, ChangeRows) VALUES (@last, @count);
        SET @from_lsn = sys.fn_cdc_increment_lsn(@last);
    END;
    SELECT LastLsn, ChangeRows FROM @runs ORDER BY LastLsn;
END
GO
-- The work of ChangeStreaming_Changes and ChangeStreaming: settles the range and the capture instance, then builds
-- and runs the query. It writes nothing.
CREATE PROCEDURE dbo.ChangeStreaming_Read
    @table nvarchar(600),
    @runmode int,
    @from_lsn binary(10),
    @to_lsn binary(10),
    @capture_instance nvarchar(128),
    @columns nvarchar(max),
    @as_json bit
AS
BEGIN
    SET NOCOUNT ON;
    IF @runmode IS NULL OR @runmode NOT IN (1, 2, 3)
        THROW 50012, N'@runmode is 1 (after the checkpoint), 2 (all that is unconfirmed) or 3 (a range).', 1;
    IF @runmode = 3 AND (@from_lsn IS NULL OR @to_lsn IS NULL)
        THROW 50012, N'@runmode 3 needs both @from_lsn and @to_lsn.', 1;

    DECLARE @source int = OBJECT_ID(@table), @zero binary(10) = 0x00000000000000000000;
    IF @source IS NULL
       OR (@capture_instance IS NULL AND NOT EXISTS (SELECT 1 FROM cdc.change_tables WHERE source_object_id = @source))
        THROW 50011, N'CDC does not track that table, or this login cannot see it. Check @table and config.json.', 1;

    DECLARE @to binary(10) = COALESCE(sys.fn_cdc_get_max_lsn(), @zero);
    IF @to_lsn < @to
        SET @to = @to_lsn;

    DECLARE @from binary(10), @table_id int, @checkpoint binary(10);
    IF @runmode <> 3
    BEGIN
        -- After an import or a swap of names, another table's row can still carry this object id.
        SELECT TOP (1) @table_id = TableId, @checkpoint = CheckpointLsn
        FROM dbo.ChangeStreaming_Tables WHERE ObjectId = @source AND Started = 1
        ORDER BY CASE WHEN OBJECT_ID(QUOTENAME(SchemaName) + N'.' + QUOTENAME(TableName)) = @source THEN 0 ELSE 1 END;
        IF @checkpoint IS NULL
            SELECT @from = MIN(start_lsn) FROM cdc.change_tables
            WHERE source_object_id = @source AND start_lsn > @zero
              AND (@capture_instance IS NULL OR capture_instance = @capture_instance);
        ELSE
            SET @from = sys.fn_cdc_increment_lsn(@checkpoint);
        IF @runmode = 2
            SELECT @from = COALESCE(MIN(FromLsn), @from) FROM dbo.ChangeStreaming_Shipments
            WHERE TableId = @table_id AND State IN (N'open', N'sent') AND FromLsn < @from;
    END;
    IF @from IS NULL OR @from_lsn > @from
        SET @from = @from_lsn;

    -- The newest instance that covers the start. Failing that, one that has a low-water mark to report.
    DECLARE @instance int, @created datetime, @mark binary(10), @change_table nvarchar(300);
    SELECT TOP (1) @instance = object_id, @created = create_date, @mark = start_lsn,
           @change_table = N'cdc.' + QUOTENAME(capture_instance + N'_CT')
    FROM cdc.change_tables
    WHERE source_object_id = @source AND (@capture_instance IS NULL OR capture_instance = @capture_instance)
    ORDER BY CASE WHEN start_lsn > @zero AND start_lsn <= @from THEN 0 WHEN start_lsn > @zero THEN 1 ELSE 2 END,
             create_date DESC, start_lsn DESC;

    DECLARE @gone nvarchar(400) = N'CDC no longer holds the start of this range: cleanup has passed it, or the capture '
        + N'instance was dropped. cdc.change_tables.start_lsn shows where its changes begin now.';
    DECLARE @empty bit = CASE WHEN @mark > @zero AND @from <= @to THEN 0 ELSE 1 END;
    IF @instance IS NULL OR (@empty = 0 AND @from < @mark)
        THROW 50010, @gone, 1;

    -- A name means the column that is spelt just so, or else the one that differs only in letter case.
    DECLARE @names TABLE (Quoted nvarchar(600) NOT NULL);
    DECLARE @named TABLE (Ordinal int NOT NULL);
    IF @columns IS NOT NULL
        INSERT INTO @names (Quoted) EXEC dbo.ChangeStreaming_Names @columns;
    INSERT INTO @named (Ordinal)
    SELECT COALESCE(MIN(CASE WHEN QUOTENAME(cc.column_name) COLLATE Latin1_General_BIN2
                                = n.Quoted COLLATE Latin1_General_BIN2 THEN cc.column_ordinal END),
                    MIN(cc.column_ordinal))
    FROM @names n
    JOIN cdc.captured_columns cc
        ON LOWER(QUOTENAME(cc.column_name) COLLATE Latin1_General_BIN2) = LOWER(n.Quoted COLLATE Latin1_General_BIN2)
    WHERE cc.object_id = @instance
    GROUP BY n.Quoted COLLATE Latin1_General_BIN2;

    -- A change table takes over its source's data masks, and masked values are the same before and after.
    IF EXISTS (SELECT 1 FROM sys.columns WHERE object_id = @instance AND is_masked = 1
               AND (@columns IS NULL OR column_id - 5 IN (SELECT Ordinal FROM @named)))
        IF COALESCE(HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), N'DATABASE', N'UNMASK'), 0) = 0
           AND COALESCE(HAS_PERMS_BY_NAME(@change_table, N'OBJECT', N'UNMASK'), 0) = 0
            THROW 50013, N'A data mask hides a tracked column from this login. Have a DBA run: GRANT UNMASK TO moverwatch;', 1;

    -- CLR types (system type 240) go as text. FOR JSON would nest at a dot, so there a look-alike stands in for it.
    DECLARE @list nvarchar(max);
    SELECT @list = STRING_AGG(Item, N'') WITHIN GROUP (ORDER BY column_ordinal)
    FROM (SELECT column_ordinal,
                 CAST(N', ' AS nvarchar(max))
                 + CASE WHEN column_ordinal + 5 IN
                             (SELECT column_id FROM sys.columns WHERE object_id = @instance AND system_type_id = 240)
                        THEN N'CAST(c.' + QUOTENAME(column_name) + N' AS nvarchar(max))'
                        ELSE N'c.' + QUOTENAME(column_name) END
                 + N' AS ' + CASE WHEN @as_json = 1 THEN REPLACE(QUOTENAME(column_name), N'.', NCHAR(8228))
                                  ELSE QUOTENAME(column_name) END AS Item
          FROM cdc.captured_columns
          WHERE object_id = @instance AND (@columns IS NULL OR column_ordinal IN (SELECT Ordinal FROM @named))) items;

    SET @list = N'm.tran_end_time AS [__$commit_time]' + COALESCE(@list, N'');
    IF @as_json = 1
        SET @list = N'(SELECT CASE c.[__$operation] WHEN 1 THEN N''delete'' WHEN 2 THEN N''insert''
                WHEN 3 THEN N''before update'' ELSE N''after update'' END AS [__$operation], ' + @list
            + N' FOR JSON PATH, INCLUDE_NULL_VALUES, WITHOUT_ARRAY_WRAPPER) AS Json';
    ELSE
        SET @list = N'c.[__$operation], c.[__$update_mask], ' + @list;

    -- The order is that of the clustered index, and the hints allow only plans that keep it without a sort.
    DECLARE @sql nvarchar(max) = N'SELECT c.[__$start_lsn], c.[__$seqval], ' + @list + N'
        FROM ' + @change_table + N' c
        LEFT JOIN cdc.lsn_time_mapping m ON m.start_lsn = c.[__$start_lsn]
        WHERE c.[__$start_lsn] >= @from AND c.[__$start_lsn] <= @to'
        + CASE WHEN @empty = 1 THEN N' AND 1 = 0'
               WHEN @runmode = 2 AND @checkpoint IS NOT NULL THEN N'
          AND (c.[__$start_lsn] > @checkpoint OR EXISTS (
              SELECT 1 FROM dbo.ChangeStreaming_Shipments s
              WHERE s.TableId = @table_id AND s.State IN (N''open'', N''sent'')
                AND s.FromLsn <= c.[__$start_lsn] AND s.ToLsn >= c.[__$start_lsn]))'
               ELSE N'' END + N'
        ORDER BY c.[__$start_lsn], c.[__$command_id], c.[__$seqval], c.[__$operation]
        OPTION (LOOP JOIN, MAXDOP 1)';
    EXEC sp_executesql @sql, N'@from binary(10), @to binary(10), @table_id int, @checkpoint binary(10)',
        @from, @to, @table_id, @checkpoint;

    -- Cleanup that ran meanwhile would have shortened the result without a sign.
    IF @empty = 0 AND NOT EXISTS (SELECT 1 FROM cdc.change_tables
                                  WHERE object_id = @instance AND create_date = @created AND start_lsn <= @from)
        THROW 50010, @gone, 2;
END
GO
-- A table's change rows with their own types, in the order in which they happened.
--   @runmode 1: after the saved checkpoint.   2: all that is not confirmed in the workspace.
--            3: @from_lsn to @to_lsn, both included. In modes 1 and 2 those only narrow the range.
-- No mode moves the checkpoint. @columns is a list such as [PersonID],[Department].
-- Error 50010 can follow the rows, and then they are incomplete.
CREATE PROCEDURE dbo.ChangeStreaming_Changes
    @table nvarchar(600),
    @runmode int = 1,
    @from_lsn binary(10) = NULL,
    @to_lsn binary(10) = NULL,
    @capture_instance nvarchar(128) = NULL,
    @columns nvarchar(max) = NULL
AS
BEGIN
    SET NOCOUNT ON;
    EXEC dbo.ChangeStreaming_Read @table, @runmode, @from_lsn, @to_lsn, @capture_instance, @columns, 0;
END
GO
-- The rows of ChangeStreaming_Changes as JSON, for people to read. It takes the same run modes and changes nothing.
CREATE PROCEDURE dbo.ChangeStreaming
    @table nvarchar(600),
    @runmode int = 1,
    @from_lsn binary(10) = NULL,
    @to_lsn binary(10) = NULL
AS
BEGIN
    SET NOCOUNT ON;
    EXEC dbo.ChangeStreaming_Read @table, @runmode, @from_lsn, @to_lsn, NULL, NULL, 1;
END
GO
-- Makes sure that CDC captures a table's primary key and @columns, a list such as [Department],[Title], and lets the
-- role moverwatch read them. A capture instance is ours when its name starts with moverwatch_. Needs db_owner.
-- With @check_only it raises the same errors, and changes nothing.
CREATE PROCEDURE dbo.ChangeStreaming_Enable
    @table nvarchar(600),
    @columns nvarchar(max),
    @accept_text_limit bit = 0,
    @check_only bit = 0
AS
BEGIN
    SET NOCOUNT ON;
    DECLARE @source int, @schema nvarchar(128), @name nvarchar(128), @message nvarchar(2048), @text_limit int;

    -- A limit that the caller may not see counts as one that is set.
    BEGIN TRY
        SELECT @text_limit = CAST(value_in_use AS int) FROM sys.configurations WHERE name = N'max text repl size (B)';
    END TRY
    BEGIN CATCH
        SET @text_limit = NULL;
    END CATCH;

    SELECT @source = object_id, @schema = SCHEMA_NAME(schema_id), @name = name
    FROM sys.tables WHERE object_id = OBJECT_ID(@table);
    IF @source IS NULL
        THROW 50022, N'There is no such table, or this login cannot see it. Check its name in config.json.', 1;
    DECLARE @quoted nvarchar(600) = QUOTENAME(@schema) + N'.' + QUOTENAME(@name);

    -- A name means the column that is spelt just so, or else the one that differs only in letter case.
    DECLARE @names TABLE (Quoted nvarchar(600) NOT NULL);
    DECLARE @named TABLE (Quoted nvarchar(600) NULL, ColumnId int NULL);
    INSERT INTO @names (Quoted) EXEC dbo.ChangeStreaming_Names @columns;
    INSERT INTO @named (Quoted, ColumnId)
    SELECT n.Quoted, COALESCE(
        (SELECT MIN(column_id) FROM sys.columns WHERE object_id = @source
            AND QUOTENAME(name) COLLATE Latin1_General_BIN2 = n.Quoted COLLATE Latin1_General_BIN2),
        (SELECT MIN(column_id) FROM sys.columns WHERE object_id = @source
            AND LOWER(QUOTENAME(name) COLLATE Latin1_General_BIN2) = LOWER(n.Quoted COLLATE Latin1_General_BIN2)))
    FROM @names n;
    IF @columns <> N'' AND (RIGHT(RTRIM(@columns), 1) <> N']' OR NOT EXISTS (SELECT 1 FROM @named))
        THROW 50012, N'@columns takes names in brackets, such as [Department],[Title].', 1;

    INSERT INTO @named (ColumnId)
    SELECT k.column_id
    FROM sys.indexes p
    JOIN sys.index_columns k ON k.object_id = p.object_id AND k.index_id = p.index_id
    WHERE p.object_id = @source AND p.is_primary_key = 1 AND k.key_ordinal > 0;

    DECLARE @wanted TABLE (ColumnId int PRIMARY KEY, Quoted nvarchar(max), IsDerived bit, IsLarge bit);
    INSERT INTO @wanted (ColumnId, Quoted, IsDerived, IsLarge)
    SELECT column_id, QUOTENAME(name),
           CASE WHEN is_computed = 1 OR is_column_set = 1 THEN 1 ELSE 0 END,
           CASE WHEN max_length = -1 OR TYPE_NAME(system_type_id) IN (N'text', N'ntext', N'image') THEN 1 ELSE 0 END
    FROM sys.columns
    WHERE object_id = @source AND column_id IN (SELECT ColumnId FROM @named);

    -- THROW reads a single % as the start of a placeholder.
    SET @message = REPLACE(@quoted + COALESCE(
        (SELECT TOP (1) N' has no column ' + Quoted + N'. Correct the name in config.json.'
         FROM @named WHERE ColumnId IS NULL),
        (SELECT TOP (1) N' computes ' + Quoted + N', and CDC captures no computed column. Track its inputs instead.'
         FROM @wanted WHERE IsDerived = 1),
        CASE WHEN NOT EXISTS (SELECT 1 FROM @named WHERE Quoted IS NULL)
             THEN N' has no primary key, so its changes cannot be tied to a row. Add one.' END), N'%', N'%%');
    IF @message IS NOT NULL
        THROW 50022, @message, 1;

    -- One of ours must have exactly these columns; someone else's may have more.
    DECLARE @count int = (SELECT COUNT(*) FROM @wanted);
    DECLARE @suitable TABLE (Instance nvarchar(128) NOT NULL);
    INSERT INTO @suitable (Instance)
    SELECT i.capture_instance
    FROM cdc.change_tables i
    JOIN cdc.captured_columns cc ON cc.object_id = i.object_id
    LEFT JOIN @wanted w ON w.ColumnId = cc.column_id
    WHERE i.source_object_id = @source
    GROUP BY i.capture_instance
    HAVING SUM(CASE WHEN w.ColumnId IS NULL THEN 0 ELSE 1 END) = @count
       AND (COUNT(*) = @count OR LEFT(i.capture_instance, 11) COLLATE Latin1_General_BIN2 <> N'moverwatch_');

    DECLARE @list nvarchar(max) = (SELECT STRING_AGG(Quoted, N',') WITHIN GROUP (ORDER BY ColumnId) FROM @wanted);
    IF NOT EXISTS (SELECT 1 FROM @suitable)
    BEGIN
        -- The name follows from the columns, so two callers at once cannot make two instances.
        DECLARE @ids varchar(max) = (
            SELECT STRING_AGG(CAST(ColumnId AS varchar(max)), ',') WITHIN GROUP (ORDER BY ColumnId) FROM @wanted);
        DECLARE @instance nvarchar(128) = CONCAT(
            N'moverwatch_', @source, N'_', CAST(CAST(HASHBYTES('SHA2_256', @ids) AS binary(4)) AS int) & 2147483647);

        SET @message = REPLACE(@quoted, N'%', N'%%') + N' has two capture instances, which is the limit, and neither '
            + N'has the wanted columns. Drop one that nobody reads with sys.sp_cdc_disable_table.';
        IF (SELECT COUNT(*) FROM cdc.change_tables WHERE source_object_id = @source AND capture_instance <> @instance) > 1
            THROW 50021, @message, 1;

        SET @message = (
            SELECT TOP (1) REPLACE(N'Capturing ' + Quoted + N' of ' + @quoted, N'%', N'%%')
                + N' would make the application''s large writes to it fail. Run EXEC sp_configure ''max text repl '
                + N'size'', -1; RECONFIGURE; or set "acceptTextLimit": true for the table in config.json.'
            FROM @wanted WHERE IsLarge = 1 AND COALESCE(@accept_text_limit, 0) = 0);
        IF @message IS NOT NULL AND (@text_limit IS NULL OR @text_limit <> -1)
            THROW 50020, @message, 1;

        IF @check_only = 1
            RETURN;
        BEGIN TRY
            EXEC sys.sp_cdc_enable_table @source_schema = @schema, @source_name = @name, @role_name = NULL,
                @capture_instance = @instance, @supports_net_changes = 0, @captured_column_list = @list;
        END TRY
        BEGIN CATCH
            IF NOT EXISTS (SELECT 1 FROM cdc.change_tables WHERE capture_instance = @instance)
                THROW;
        END CATCH;
        INSERT INTO @suitable (Instance) VALUES (@instance);
    END;

    IF COALESCE(@check_only, 0) = 0 AND DATABASE_PRINCIPAL_ID(N'moverwatch') IS NOT NULL
       AND (IS_MEMBER(N'db_owner') = 1 OR IS_SRVROLEMEMBER(N'sysadmin') = 1)
    BEGIN
        DECLARE @grants nvarchar(max) = N'GRANT SELECT ON ' + @quoted + N' (' + @list + N') TO moverwatch;'
            + (SELECT STRING_AGG(N'GRANT SELECT ON cdc.' + QUOTENAME(Instance + N'_CT') + N' TO moverwatch;', N'')
               FROM @suitable);
        EXEC (@grants);
    END;
END
GO
-- Drops one of our own capture instances, with the changes that it holds. Does nothing when it is gone already.
-- Needs db_owner. The daemon also names the row of ChangeStreaming_Tables that it decided by, so that a replica which
-- was frozen cannot drop what the other has begun to read.
CREATE PROCEDURE dbo.ChangeStreaming_Disable
    @table nvarchar(600),
    @capture_instance nvarchar(128),
    @table_id int = NULL,
    @revision bigint = NULL
AS
BEGIN
    SET NOCOUNT ON;
    DECLARE @schema nvarchar(128), @name nvarchar(128), @instance nvarchar(128);
    SELECT @schema = SCHEMA_NAME(t.schema_id), @name = t.name, @instance = i.capture_instance
    FROM cdc.change_tables i
    JOIN sys.tables t ON t.object_id = i.source_object_id
    WHERE t.object_id = OBJECT_ID(@table) AND i.capture_instance = @capture_instance;

    IF LEFT(COALESCE(@instance, @capture_instance, N''), 11) COLLATE Latin1_General_BIN2 <> N'moverwatch_'
        THROW 50023, N'moverwatch did not make that capture instance, and others may read it. It was not dropped.', 1;
    IF @table_id IS NOT NULL
       AND NOT EXISTS (SELECT 1 FROM dbo.ChangeStreaming_Tables WHERE TableId = @table_id AND Revision = @revision)
        THROW 50024, N'Another replica has moved the table on, so its capture instance was not dropped.', 1;
    IF @instance IS NOT NULL
        EXEC sys.sp_cdc_disable_table @source_schema = @schema, @source_name = @name, @capture_instance = @instance;
END
GO
