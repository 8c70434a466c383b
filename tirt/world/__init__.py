"""A scene on the device: how it is packed into tables, and what a ray finds there."""
