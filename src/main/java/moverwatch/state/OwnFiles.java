package moverwatch.state;

import moverwatch.base.Code;
import moverwatch.base.Problem;
import moverwatch.config.BuiltIns;
import moverwatch.config.InboxConfig;
import moverwatch.config.RuleConfig;
import moverwatch.db.Database;
import moverwatch.db.SqlProblem;

/** Remembers that a site has its own rule or inbox statement, so that a built-in never stands in while the file is gone. */
public record OwnFiles(Database database) {
    /** Call this before a rule judges. */
    public void use(RuleConfig rule) {
        require(rule);
        if (BuiltIns.isReplacedBy(rule)) {
            note(BuiltIns.RULE);
        }
    }

    /** Call this before events are delivered. */
    public void use(InboxConfig inbox) {
        require(inbox);
        if (BuiltIns.isReplacedBy(inbox)) {
            note(BuiltIns.INBOX);
        }
    }

    /** For a trial, which leaves no trace. */
    public void require(RuleConfig rule) {
        require(rule.file(), BuiltIns.RULE, "The rule waits, and catches up");
    }

    public void require(InboxConfig inbox) {
        require(inbox.file(), BuiltIns.INBOX, "Events wait, and are delivered");
    }

    private void require(String file, String builtIn, String meanwhile) {
        if (file.equals(BuiltIns.standIn(builtIn)) && isNoted(builtIn)) {
            throw new Problem(
                    Code.CONFIG_INVALID,
                    builtIn + " is missing beside the config, and this installation has used a file of its own for it. "
                            + meanwhile + " once the file is back. To go back to the built-in on purpose, write that"
                            + " file with the one line `" + BuiltIns.DIRECTIVE + builtIn + "`.");
        }
    }

    private boolean isNoted(String builtIn) {
        return database.with(handle -> handle.select("SELECT BuiltIn FROM dbo.ChangeStreaming_OwnFiles")
                        .mapTo(String.class)
                        .list())
                .contains(builtIn);
    }

    private void note(String builtIn) {
        try {
            if (!isNoted(builtIn)) {
                database.use(handle ->
                        handle.execute("INSERT INTO dbo.ChangeStreaming_OwnFiles (BuiltIn) VALUES (?)", builtIn));
            }
        } catch (SqlProblem e) {
            // Another process was quicker.
            if (!e.isDuplicateKey()) {
                throw e;
            }
        }
    }
}
