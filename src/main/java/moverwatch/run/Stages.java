package moverwatch.run;

import moverwatch.config.Config;
import moverwatch.deliver.Deliverer;
import moverwatch.detect.Detector;
import moverwatch.detect.Roster;
import moverwatch.ship.Confirmer;
import moverwatch.ship.Shipper;
import moverwatch.state.Store;

/** The stages, built for one config. */
public record Stages(
        Config config,
        Store store,
        Roster roster,
        Shipper shipper,
        Confirmer confirmer,
        Detector detector,
        Deliverer deliverer) {}
