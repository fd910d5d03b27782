package moverwatch.sandbox.kql;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Parses a query and explains the first syntax error. */
final class Syntax {
    private static final int MAX_BRACKETS = 64;
    private static final Pattern WORD = Pattern.compile("!?[a-z_]+(-[a-z]+)*");
    private static final Set<String> OTHER_KQL = Names.words("""
            alias as consume declare evaluate externaldata facet find fork getschema graph-match has_all hasprefix
            hasprefix_cs hassuffix hassuffix_cs invoke like lookup make-graph make-series mv-apply mv-expand mvexpand
            notcontains parse parse-kv parse-where partition project-reorder range reduce render restrict sample
            sample-distinct scan search set top-hitters top-nested view""");

    private Syntax() {}

    static KustoParser.QueryContext parse(String query) {
        var tokens = new CommonTokenStream(new KustoLexer(CharStreams.fromString(query)));
        tokens.fill();
        boundNesting(tokens.getTokens());
        try {
            return parse(tokens, PredictionMode.SLL);
        } catch (ParseCancellationException fast) {
            tokens.seek(0);
            try {
                return parse(tokens, PredictionMode.LL);
            } catch (ParseCancellationException e) {
                var cause = (RecognitionException) requireNonNull(e.getCause());
                throw explain(tokens.getTokens(), cause.getOffendingToken());
            }
        }
    }

    private static KustoParser.QueryContext parse(CommonTokenStream tokens, PredictionMode mode) {
        var parser = new KustoParser(tokens);
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        parser.getInterpreter().setPredictionMode(mode);
        return parser.query();
    }

    /** The parser recurses only for brackets and for a run of signs. */
    private static void boundNesting(List<Token> tokens) {
        int depth = 0;
        int signs = 0;
        for (Token token : tokens) {
            String text = token.getText();
            signs = text.equals("-") || text.equals("+") ? signs + 1 : 0;
            switch (text) {
                case "(", "[", "{" -> depth++;
                case ")", "]", "}" -> depth--;
                default -> {}
            }
            if (depth > MAX_BRACKETS || signs > 4) {
                throw Refuse.tooComplex(token, "brackets or signs are nested too deeply");
            }
        }
    }

    private static KqlException explain(List<Token> tokens, Token at) {
        String text = at.getText();
        int index = at.getTokenIndex();
        boolean piped = index > 0 && tokens.get(index - 1).getText().equals("|");
        // A word such as project-reorder reads as several tokens, and the parser may stumble only after them.
        for (Token token : tokens.subList(Math.max(0, index - 3), index + 1)) {
            String word = wordAt(tokens, token.getTokenIndex());
            boolean near = token.getTokenIndex() >= index - 1
                    || word.length() > token.getText().length();
            if (near && OTHER_KQL.contains(word)) {
                return Refuse.unsupported(token, word);
            }
        }
        if (at.getType() == Token.EOF) {
            return Refuse.syntax(at, "The query ends too soon");
        }
        String hint = "";
        if (piped) {
            hint = ": an operator such as where or project must follow '|'";
        } else if (text.equals("\"") || text.equals("'")) {
            hint = ": the string is not closed on this line";
        } else if (Names.isKeyword(text)) {
            hint = ". As a name, this keyword must be written ['" + text + "']";
        }
        return Refuse.syntax(at, "Unexpected '" + text + "'" + hint);
    }

    /** The word that starts at a token, with its hyphens and without a leading '!'. */
    private static String wordAt(List<Token> tokens, int index) {
        var text = new StringBuilder();
        int next = tokens.get(index).getStartIndex();
        for (Token token : tokens.subList(index, Math.min(index + 5, tokens.size()))) {
            if (token.getStartIndex() != next) {
                break;
            }
            text.append(token.getText());
            next = token.getStopIndex() + 1;
        }
        Matcher word = WORD.matcher(text);
        return word.lookingAt() ? word.group().replace("!", "") : "";
    }
}
