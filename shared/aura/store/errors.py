"""The driver's errors, for callers that must tell an outage from a fault."""

import psycopg

DatabaseError = psycopg.Error
DatabaseDown = psycopg.OperationalError
