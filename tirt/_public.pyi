"""The public names. Type checkers read this file, and so does `__init__.py`, which imports each on first use."""

# ruff: noqa: I001, F403
from tirt import demos as demos
from tirt.api import render as render, trace as trace
from tirt.base.errors import InputError as InputError, RenderWarning as RenderWarning
from tirt.checks.contract_check import check as check
from tirt.checks.directions import Check as Check, check_directions as check_directions
from tirt.checks.material_checks import check_material as check_material
from tirt.checks.method_checks import check_sampler as check_sampler
from tirt.comparison.comparing import Comparison as Comparison, compare as compare
from tirt.description.scene import Camera as Camera, RenderDefaults as RenderDefaults, Scene as Scene
from tirt.formats.scene_files import load_scene as load_scene
from tirt.lab.convergence import Convergence as Convergence, converge as converge
from tirt.lab.estimate import Estimate as Estimate
from tirt.lab.integrals import integrate as integrate
from tirt.rendering.merging import merge as merge
from tirt.rendering.result import Interrupted as Interrupted, Result as Result, load_render as load_render
from tirt.rendering.traces import Bounce as Bounce, Trace as Trace
from tirt.window.previewing import preview as preview

# For kinds of your own.
from msgspec import Meta as Meta
from tirt.integrators.integrator import Integrator as Integrator
from tirt.integrators.interaction import NextRay as NextRay, ShadowRay as ShadowRay
from tirt.kinds.keys import Colour as Colour, ImagePath as ImagePath, Length as Length, Point as Point, Vector as Vector
from tirt.lights.light_source import LightSample as LightSample, LightSource as LightSource
from tirt.materials.material import BSDFSample as BSDFSample, Material as Material
from tirt.media.volume import Volume as Volume
from tirt.runtime.prelude import ti as ti, vec2 as vec2, vec3 as vec3
from tirt.sampling import warps as warps
from tirt.sampling.sampler import Sampler as Sampler, random_words as random_words
from tirt.shapes.rays import FAR as FAR, Ray as Ray, Surface as Surface
from tirt.shapes.shape import Shape as Shape
from tirt.textures.texture import Albedo as Albedo, Paint as Paint, Texture as Texture

# The built-in kinds, from each folder's own list.
from tirt.integrators import *
from tirt.lights import *
from tirt.materials import *
from tirt.media import *
from tirt.sampling import *
from tirt.shapes import *
from tirt.textures import *
