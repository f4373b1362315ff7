"""The operator's console: static pages that call the REST API, and two routes of their own."""
