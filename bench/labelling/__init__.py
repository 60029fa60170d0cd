"""`gamma label` on a data set of the simulated table, which the real lerobot writes and reads."""
