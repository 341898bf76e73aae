"""Servers and neighbours: database, queue, Kafka, keys, handbook, storage, logs."""
