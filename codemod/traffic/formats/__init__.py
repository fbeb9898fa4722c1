"""One file for each kind of log. Each has `claims(record)` and `read(record, source)`."""
