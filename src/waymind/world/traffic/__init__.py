"""Traffic at narrow places: whose turn it is in a passage, and routes that go round queues."""
