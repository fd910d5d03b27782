package moverwatch.operate;

import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.base.Progress;
import moverwatch.base.Text;
import moverwatch.baseline.Heartbeat;
import moverwatch.capture.CaptureWatch;
import moverwatch.capture.Capturer;
import moverwatch.capture.LeftTables;
import moverwatch.capture.Survey;
import moverwatch.cdc.CapturePlan;
import moverwatch.cdc.Cdc;
import moverwatch.cdc.Conditions;
import moverwatch.cdc.ServerFacts;
import moverwatch.config.Config;
import moverwatch.config.LookupConfig;
import moverwatch.config.RuleConfig;
import moverwatch.config.TableConfig;
import moverwatch.config.TableName;
import moverwatch.db.Database;
import moverwatch.deliver.Inbox;
import moverwatch.deliver.Limits;
import moverwatch.deliver.Lookup;
import moverwatch.deliver.ProcedureTrial;
import moverwatch.detect.RuleLint;
import moverwatch.run.Wiring;
import moverwatch.schema.Installer;
import moverwatch.state.Installation;
import moverwatch.state.OwnFiles;
import moverwatch.state.StageResult;
import moverwatch.state.StageResults;
import moverwatch.state.TrackedTable;
import org.jspecify.annotations.Nullable;

/** {@code check}'s steps in the database. Whatever they write is rolled back. */
record DatabaseChecks(
        Checklist list, Wiring wiring, @Nullable String subject) {

    /** Returns the daemon's stored results, where there are any. */
    Collection<StageResults.Entry> run(Optional<Config> config) {
        Database database = wiring.database();
        var installer = new Installer(database);
        if (list.attempt("login", installer::requireUserDatabase, name -> "Connected to " + name + ".")
                .isEmpty()) {
            list.skip("CDC, tables and inbox", "a login");
            return List.of();
        }
        list.attempt("server", () -> {
            Conditions conditions = Conditions.read(database);
            conditions.warnings().forEach(warning -> list.warn("server", Code.SERVER_UNSUITED, warning));
            if (!conditions.obstacles().isEmpty()) {
                throw new Problem(Code.SERVER_UNSUITED, String.join(" ", conditions.obstacles()));
            }
            return "Nothing in its edition or tier keeps it from running CDC.";
        });
        Optional<Instant> maintenance = maintenanceSince(installer);
        maintenance.ifPresent(since -> list.warn(
                "maintenance",
                Code.MAINTENANCE,
                "It began at " + since + ", and nothing is captured until `moverwatch maintenance end`."));
        boolean cdcIsOn = (maintenance.isEmpty() || installer.hasCdc())
                && list.attempt("CDC", () -> {
                    installer.requireCdc();
                    return "On for the database.";
                });
        Optional<List<String>> missing = list.attempt(
                "our objects",
                installer::missing,
                names -> names.isEmpty()
                        ? "Installed."
                        : installer.isOutdated()
                                ? "The first cycle upgrades them, and there is no way back. Unless it runs as db_owner, run `setup-sql` again first."
                                : "The first cycle installs what is missing.");
        boolean installed = missing.filter(List::isEmpty).isPresent();
        if (installed) {
            list.attempt(
                    "permissions",
                    () -> database.rehearse(trial -> {
                        new Installer(trial).tryRights();
                        return "The login can read and write our tables.";
                    }));
        }
        if (config.isEmpty()) {
            list.skip("tables and inbox", "a config");
            return List.of();
        }
        Map<TableName, CapturePlan> plans = new HashMap<>();
        if (cdcIsOn && missing.isPresent()) {
            try {
                database.rehearse(trial -> {
                    new Installer(trial).installProcedures();
                    capture(config.get(), trial, installed, plans);
                    return plans;
                });
            } catch (Problem e) {
                list.fail("permissions", e);
            }
        } else {
            list.skip("capture job and tables", "CDC and our objects");
        }
        rules(config.get(), plans);
        if (installed) {
            ownFiles(config.get());
        }
        inbox(config.get(), database, plans);
        lookups(config.get(), database, plans);
        list.attempt(
                "brake",
                () -> new Limits(config.get(), wiring.cdc(config.get()))
                        .all().entrySet().stream()
                                .map(rule -> "Rule " + rule.getKey().name() + " may raise "
                                        + rule.getValue().events() + " an hour: "
                                        + rule.getValue().basis() + ".")
                                .reduce((some, more) -> some + " " + more)
                                .orElse("No rule raises an event."));
        try {
            return installed ? wiring.results().all().values() : List.of();
        } catch (Problem e) {
            list.fail("last cycle", e);
            return List.of();
        }
    }

    private Optional<Instant> maintenanceSince(Installer installer) {
        try {
            return installer.missing().isEmpty()
                    ? wiring.installation().find().map(Installation.State::maintenanceSince)
                    : Optional.empty();
        } catch (Problem e) {
            // The steps that follow report it.
            return Optional.empty();
        }
    }

    private void capture(Config config, Database trial, boolean installed, Map<TableName, CapturePlan> plans) {
        var cdc = new Cdc(trial, config.serverTimeZone());
        Survey survey = installed
                ? wiring.on(trial).surveys(config).get()
                : new Survey(
                        "", earlierCheckpoints(trial), List.of(), Map.of(), cdc.facts(), cdc.catalog(config.tables()));
        ServerFacts server = survey.server();
        if (!installed && !server.canManage()) {
            list.fail(
                    "permissions",
                    new Problem(
                            Code.SCHEMA_MISSING,
                            "Our objects are missing, and this login is not db_owner. Have a DBA run the script that `moverwatch setup-sql` prints."));
        }
        StageResult job = CaptureWatch.job(survey);
        list.attempt("capture job", () -> {
            Problem.throwIfPresent(job.status().blockedBy());
            return server.captureAge() == null || survey.catalog().firstEnabled() == null
                    ? "It starts with the first tracked table."
                    : "It last wrote " + Text.duration(server.captureAge()) + " ago.";
        });
        job.warnings().forEach(warning -> list.warn("time zone", warning.code(), warning.message()));
        LeftTables.warnings(survey, cdc).forEach(left -> list.warn("former table", left.code(), left.message()));
        if (installed && config.tables().stream().anyMatch(TableConfig::baseline)) {
            list.attempt("heartbeat", () -> {
                Heartbeat.requireUsable(cdc.plan(Heartbeat.TABLE), server);
                return "Tables can be compared with their baselines.";
            });
        }
        plans.putAll(survey.plans(config.tables()));
        Capturer capturer = wiring.on(trial).capturer(config, cdc);
        var progress = new Progress("Checking", "table", config.tables().size(), wiring.clock());
        for (TableConfig table : config.tables()) {
            list.add("table " + table.name(), capturer.capture().preview(table, survey));
            progress.add(1, 1);
        }
    }

    /** A table that an earlier release has started on needs no "startAt". */
    private List<TrackedTable> earlierCheckpoints(Database trial) {
        return new Installer(trial).isOutdated() ? wiring.on(trial).tables().all() : List.of();
    }

    private void ownFiles(Config config) {
        try {
            OwnFiles files = wiring.installation().ownFiles();
            config.rules().forEach(files::require);
            files.require(config.inbox());
        } catch (Problem e) {
            list.fail("files", e);
        }
    }

    private void rules(Config config, Map<TableName, CapturePlan> plans) {
        if (config.rules().isEmpty()) {
            list.warn("rules", Code.RULE_UNUSED, RuleLint.NO_RULES);
        }
        var lint = new RuleLint(config.tables(), plans);
        for (RuleConfig rule : config.rules()) {
            try {
                lint.inspect(rule);
            } catch (Problem e) {
                list.fail("rule " + rule.name(), e);
            }
        }
    }

    /** Only the statement knows where event types and the initiator are kept, so it is run for each type. */
    private void inbox(Config config, Database database, Map<TableName, CapturePlan> plans) {
        Map<String, RuleConfig> byType = new LinkedHashMap<>();
        config.rules().forEach(rule -> byType.putIfAbsent(rule.eventType(), rule));
        byType.forEach((eventType, rule) -> list.attempt("inbox, " + eventType, () -> {
            String person = subjectFor(rule, database, plans);
            try {
                return database.rehearse(trial -> trial.with(handle -> {
                    new Inbox(config.inbox()).insert(handle, 0, eventType, person, "{\"check\":true}");
                    return (config.inbox().callsProcedure()
                                    ? "The procedure raises no error for"
                                    : "The statement makes one row with")
                            + " this event type and the initiator "
                            + config.inbox().initiator() + ".";
                }));
            } catch (Problem e) {
                throw new Problem(
                        e.code() == Code.SQL_FAILED ? Code.INBOX_REJECTED : e.code(),
                        config.inbox().file() + ": " + e.getMessage(),
                        e);
            }
        }));
        var procedure = new ProcedureTrial(config.inbox(), database);
        if (procedure.applies() && !byType.isEmpty()) {
            list.attempt("inbox procedure", () -> {
                procedure.requireRefusal(subjectFor(config.rules().getFirst(), database, plans));
                return "It refuses an event type that does not exist.";
            });
        }
    }

    private void lookups(Config config, Database database, Map<TableName, CapturePlan> plans) {
        for (RuleConfig rule : config.rules()) {
            LookupConfig lookup = rule.lookup();
            if (lookup != null) {
                list.attempt("lookup, " + rule.name(), () -> {
                    String person = subjectFor(rule, database, plans);
                    try {
                        boolean found = database.rehearse(trial ->
                                        trial.with(handle -> new Lookup(lookup).apply(handle, person, "", "", "{}")))
                                .isPresent();
                        return lookup.file() + " runs, and gives " + (found ? "a row" : "no row") + " for subject "
                                + person + " and blank values.";
                    } catch (Problem e) {
                        throw new Problem(
                                e.code() == Code.SQL_FAILED ? Code.LOOKUP_FAILED : e.code(),
                                lookup.file() + ": " + e.getMessage(),
                                e);
                    }
                });
            }
        }
    }

    private String subjectFor(RuleConfig rule, Database database, Map<TableName, CapturePlan> plans) {
        return subject != null
                ? subject
                : anyKey(database, plans.get(rule.tables().getFirst()));
    }

    /** The real inbox may insist on a person who exists. */
    private static String anyKey(Database database, @Nullable CapturePlan plan) {
        if (plan == null) {
            return "1";
        }
        String key = TableName.quote(plan.wanted().stream()
                .filter(column -> column.keyOrdinal() == 1)
                .findFirst()
                .orElseThrow()
                .name());
        return database.with(handle -> {
            try (Statement query = handle.getConnection().createStatement();
                    ResultSet row = query.executeQuery(
                            "SELECT TOP 1 " + key + " FROM " + plan.name().quoted() + " ORDER BY " + key)) {
                return row.next() ? row.getString(1) : "1";
            }
        });
    }
}
