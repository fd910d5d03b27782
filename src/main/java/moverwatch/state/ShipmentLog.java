package moverwatch.state;

import java.util.List;

/** Where the ship and confirm stages keep their shipments: our table, or memory for a replay. */
public interface ShipmentLog {
    /** Those that are open or sent, in LSN order. */
    List<Shipment> unconfirmed();

    /** Returns it as it is then stored. */
    Shipment save(Shipment shipment);
}
