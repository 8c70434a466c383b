"""An integrator: multiple importance sampling by Veach's balance heuristic, in place of his power heuristic."""

import tirt
from tirt import ti


class Balance(tirt.MIS):
    @ti.func
    def heuristic(self, pdf, other_pdf):
        return pdf / ti.max(pdf + other_pdf, 1e-20)


if __name__ == "__main__":
    print(check := tirt.check(Balance()))
    assert check
    study = tirt.converge("cornell", sampler="sobol", integrator=[Balance(), "mis"], width=32, spp=64)
    for fit in study.fits:
        print(f"{fit['integrator']}: efficiency {fit['efficiency']:,.0f}")
