"""Apps that send a face over UDP. Each has a decoder that knows nothing of sockets; `udp` is their one transport."""
