"""The stated limits. A call that goes past one is refused at once."""

MAX_SIDE = 8192  # cells
MAX_FORMATION = 2_000
MAX_AGENTS = 1_000_000
MAX_FILE_BYTES = 256 * 2**20
MAX_TILE_SIDE = 2048  # cells, of a tile that is larger than its cell
MAX_WORLD_MAPS = 4096  # of one file
MAX_SAVE_BYTES = 512 * 2**20  # unpacked
MAX_SAVE_TEXT_BYTES = 64 * 2**20  # of those, in one JSON member, which takes far more room once it is parsed
MAX_BODY_RADIUS = 64  # cells
MAX_STEP = 3600  # seconds
MAX_TRAVERSALS = 63  # a level's, so that a set of them is one integer
MAX_MAGNITUDE = 1e12  # of any finite number, so that no product in a kernel overflows
MAX_SEEDS = 10_000  # of a trial
MAX_JOBS = 60  # processes: Windows waits on about that many pipes at once
MAX_AREAS = 65_535  # a level's, so that a cell names its own in two bytes
MAX_ANSWER = 2**27  # numbers in one array that a group is asked for

# These refuse nothing: an agent tracks the nearest, up to whichever is more.
MAX_TRACKED = 1_000
MAX_TRACKED_IN_ALL = 1_000_000  # shared evenly among the agents with senses
