package moverwatch.cdc;

import java.time.Duration;

/** Where the database runs, which decides what runs its capture job. */
public enum Platform {
    SQL_SERVER("Have a DBA start SQL Server Agent, run EXEC sys.sp_cdc_start_job N'capture'; and look at"
            + " sys.dm_cdc_errors. After a failover or a restore the jobs may be missing, because msdb keeps them: EXEC"
            + " sys.sp_cdc_add_job N'capture'; EXEC sys.sp_cdc_add_job N'cleanup';"),
    MANAGED_INSTANCE("Have a DBA run EXEC sys.sp_cdc_start_job N'capture'; and look at sys.dm_cdc_errors. After a"
            + " failover to another instance or a restore the jobs may be missing: EXEC sys.sp_cdc_add_job N'capture'; EXEC"
            + " sys.sp_cdc_add_job N'cleanup';"),
    AZURE_SQL_DATABASE(
            "Azure runs the capture by itself. Have a DBA look at sys.dm_cdc_errors, and check that the"
                    + " database has neither reached its size limit nor been scaled below S3. EXEC sys.sp_cdc_scan; captures once.");

    private final String howToStartCapture;

    Platform(String howToStartCapture) {
        this.howToStartCapture = howToStartCapture;
    }

    static Platform ofEngineEdition(int edition) {
        return switch (edition) {
            case 5 -> AZURE_SQL_DATABASE;
            case 8 -> MANAGED_INSTANCE;
            default -> SQL_SERVER;
        };
    }

    /** How long a capture job that runs may take to get to a commit. It scans every 5 seconds, or every 20 in Azure SQL Database. */
    public Duration capturesWithin() {
        return Duration.ofSeconds(this == AZURE_SQL_DATABASE ? 28 : 12);
    }

    public String howToStartCapture() {
        return howToStartCapture;
    }
}
