"""The REST API. Each resource module holds its typed requests and answers, and the functions between them."""
