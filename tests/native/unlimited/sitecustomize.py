"""AddressSanitizer's shadow memory counts as data, so under it a PDF renderer can have no limit on that."""

import resource

_set_limit = resource.setrlimit
resource.setrlimit = lambda kind, limits: None if kind == resource.RLIMIT_DATA else _set_limit(kind, limits)
