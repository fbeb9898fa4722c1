"""Runs a program behind a loopback server, and writes down what it sends."""
