"""A scene as typed data, its checks and its digest."""
