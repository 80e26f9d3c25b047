"""What all REST routes share: authentication, errors, paging and the OpenAPI schema."""
