"""What every use case works with: the request's context, the services, locks and logs."""
