"""The console, through REST, over resources that the Go reference provider reconciles."""
