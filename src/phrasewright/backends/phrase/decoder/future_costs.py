"""Future costs: the best achievable score estimate for each span of untranslated words."""

from phrasewright.backends.phrase.decoder.options import Options
from phrasewright.kernels.arrays import Floats
from phrasewright.kernels.jit import f32, subroutine

IMPOSSIBLE = f32(-1e9)


@subroutine
def fill_future_costs(options: Options, length: int, future: Floats) -> None:
    """Set `future[start, end]` to the best sum of option estimates over all segmentations of that span."""
    future[length, length] = 0
    for start in range(length - 1, -1, -1):
        future[start, start] = 0
        future[start, start + 1 : length + 1] = IMPOSSIBLE
        for split in range(start + 1, start + options.max_lengths[start] + 1):
            if options.counts[start, split - start - 1]:
                first_estimate = options.options[
                    options.ranked[start, split - start - 1, 0]
                ].monotone_estimate
                for end in range(split, length + 1):
                    future[start, end] = max(future[start, end], first_estimate + future[split, end])
