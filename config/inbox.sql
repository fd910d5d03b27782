-- Replace the last line with the statement that inserts one event into your EmpowerID database's inbox.
-- Start from the built-in one, which fits the stand-in sql/sample-schema.sql:
--   cp src/main/resources/moverwatch/defaults/inbox.sql config/
#built-in inbox.sql
