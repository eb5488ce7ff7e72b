"""A live map of a world, from straight above: `farfield-map`."""
