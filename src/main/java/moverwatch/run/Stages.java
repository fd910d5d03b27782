package moverwatch.run;

import java.util.function.Supplier;
import moverwatch.capture.Capturer;
import moverwatch.capture.Survey;
import moverwatch.config.Config;
import moverwatch.confirm.Confirmer;
import moverwatch.deliver.Deliverer;
import moverwatch.detect.Detector;
import moverwatch.detect.RuleRegistry;
import moverwatch.ship.Shipper;

/** The stages in their order, built for one config. */
record Stages(
        Config config,
        Supplier<Survey> surveys,
        Capturer capturer,
        RuleRegistry registry,
        Shipper shipper,
        Confirmer confirmer,
        Detector detector,
        Deliverer deliverer,
        Bookkeeping bookkeeping) {}
