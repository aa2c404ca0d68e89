"""The KOfam database: importing, storing and filtering it."""
