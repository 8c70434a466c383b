"""Plain random numbers."""

from tirt.runtime.prelude import OnDevice, Ref, ti, uvec2
from tirt.sampling.philox import philox
from tirt.sampling.sampler import Sample, Sampler


class Independent(Sampler):
    is_independent = True

    @ti.func
    def words(self: OnDevice, sample: Ref[Sample], dimension: ti.i32) -> uvec2:
        return philox(uvec2(dimension, sample.index), sample.key)
