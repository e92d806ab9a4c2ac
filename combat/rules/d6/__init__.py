"""The Pool (D6) rule system: dice pools read by their highest die, jams, suppression and ammo levels."""
