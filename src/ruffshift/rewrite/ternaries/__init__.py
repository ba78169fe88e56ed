"""Making over-long conditional expressions fit."""
