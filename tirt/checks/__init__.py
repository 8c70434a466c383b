"""`tirt.check`: tests a kind against its contract."""
