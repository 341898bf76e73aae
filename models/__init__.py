"""Peewee aggregates with their rules, and the tables that keep our promises."""
