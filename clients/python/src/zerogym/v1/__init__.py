"""Stubs generated from zerogym/v1/gym.proto, for callers who want raw gRPC."""
