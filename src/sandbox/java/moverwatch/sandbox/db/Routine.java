package moverwatch.sandbox.db;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a static method that H2 offers as a procedure or a function. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface Routine {
    /** Its names, each with its schema. */
    String[] value();

    /** The parameters in order, for EXEC with named arguments. A default other than NULL follows an equals sign. */
    String[] parameters() default {};
}
