package moverwatch.sandbox.kql;

public record Column(String name, KqlType type) {}
