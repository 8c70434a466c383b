"""A scene as typed data: its files, its checks and its identity. No Taichi."""
