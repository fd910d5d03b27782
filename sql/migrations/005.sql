-- The built-ins in whose place this installation has used a text of its own.
CREATE TABLE dbo.ChangeStreaming_OwnFiles (
    BuiltIn nvarchar(100) NOT NULL PRIMARY KEY
);

-- Earlier versions kept only a digest of each rule. This one is their built-in rule's.
INSERT INTO dbo.ChangeStreaming_OwnFiles (BuiltIn)
SELECT DISTINCT 'rules/department-change.kql' FROM dbo.ChangeStreaming_Rules
WHERE LOWER(RuleName) = 'department-change' AND CheckedQuery <> '9db6ebf6acb721b1fe3cc8e561410b69';
