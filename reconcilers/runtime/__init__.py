"""Running controllers: the keyed queue, dispatch, and the workers' side of both."""
