-- A zone's offset from UTC in minutes, with @time taken as a local time and as UTC. As a local time, the repeated
-- autumn hour counts as its first pass.
CREATE PROCEDURE dbo.ChangeStreaming_ZoneOffset
    @time datetime2(3),
    @zone nvarchar(128)
AS
BEGIN
    SET NOCOUNT ON;
    DECLARE @at_local int, @at_utc int;
    BEGIN TRY
        SET @at_local = DATEPART(TZOFFSET, @time AT TIME ZONE @zone);
        SET @at_utc = DATEPART(TZOFFSET, TODATETIMEOFFSET(@time, 0) AT TIME ZONE @zone);
    END TRY
    BEGIN CATCH
        SET @at_utc = NULL;
    END CATCH;
    IF @at_utc IS NULL
        THROW 50012, N'The server does not know that time zone. Give a name from sys.time_zone_info.', 1;
    SELECT @at_local AS AtLocalTime, @at_utc AS AtUtcTime;
END
