"""The probabilities of the orders of competing constituents, without listing them all."""
