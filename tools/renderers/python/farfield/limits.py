"""The format versions that this package supports, and its limits."""

MAJOR, MINOR = 1, 0
CONTROL_VERSION = 1

MAX_MANIFEST_BYTES = 64 << 10
MAX_CONTAINER_BYTES = 1 << 30
MAX_SECTIONS = 256
MAX_CELL_SIZE_LOG2 = 16
MAX_SPACE_DEPTH = 16
MAX_TREE_DEPTH = 96
#: The most nodes in one frame. A tree may refer to one node many times, so its depth alone doesn't bound this.
MAX_NODES = 1 << 18
#: How often a poll tries to copy a packet that the writer overwrites, before it gives up.
MAX_READ_ATTEMPTS = 8
#: The size of the blob cache.
BLOB_CACHE_BYTES = 256 << 20

MAX_MESSAGE_BYTES = 16 << 20
#: The most unread events and refusals of posted requests. Older ones are dropped and counted.
MAX_UNREAD_MESSAGES = 1 << 16
#: How many times one request is sent, if simulations keep dying before they answer it.
MAX_ATTEMPTS = 10

#: The seconds between two polls of the ring, and between two attempts to find a world.
POLL_INTERVAL = 0.001
ATTACH_INTERVAL = 0.02
