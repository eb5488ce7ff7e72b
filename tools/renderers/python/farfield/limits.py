"""The versions that this package speaks, and every limit that it keeps."""

MAJOR, MINOR = 1, 0
CONTROL_VERSION = 1

MAX_MANIFEST_BYTES = 64 << 10
MAX_CONTAINER_BYTES = 1 << 30
MAX_SECTIONS = 256
MAX_CELL_SIZE_LOG2 = 16
MAX_SPACE_DEPTH = 16
MAX_TREE_DEPTH = 96
#: Nodes in one frame. A tree may name one node many times over, so its depth alone doesn't bound it.
MAX_NODES = 1 << 18
#: Copies of one packet that may be overtaken before a poll gives up.
MAX_READ_ATTEMPTS = 8
#: Bytes of blobs that are kept loaded.
BLOB_CACHE_BYTES = 256 << 20

MAX_MESSAGE_BYTES = 16 << 20
#: Events, and refusals of posted requests, that wait to be asked for. Older ones are dropped and counted.
MAX_UNREAD_MESSAGES = 1 << 16
#: Simulations that may die under one request.
MAX_ATTEMPTS = 10

#: Seconds between two looks at the ring, and between two looks for a world.
POLL_INTERVAL = 0.001
ATTACH_INTERVAL = 0.02
