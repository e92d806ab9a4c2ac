"""Percentile (D100): roll under Ballistic Skill, with bursts, hit locations and counted rounds."""
