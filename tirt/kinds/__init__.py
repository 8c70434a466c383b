"""What every kind shares: its keys, its contract, its form on the device, and the identity of a user's code."""
