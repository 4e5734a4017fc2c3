"""Image torque and DoGRSA in plain NumPy: every stage of both papers, and the systems they make."""

from .baselines.kas import kas
from .baselines.shape_context import shape_context
from .baselines.sift import dense_sift
from .coding.fuzzy import fuzzy_cmeans, memberships
from .coding.kmeans import kmeans, lloyd, update_centres
from .coding.llc import llc, llc_weights
from .coding.nearest import nearest
from .coding.spm import pyramid_histogram, spm
from .coding.vlad import vlad
from .files.images import UnreadableImage, read_image
from .image.edges import Edges, edges, gradient, strong_edges
from .image.grey import grey, shrink
from .image.trim import trim
from .matching.distances import intersection_distance
from .matching.pegasos import pegasos, svm_scores
from .matching.training import train_svm
from .pipelines.evaluation import evaluate_bullseye, evaluate_recognition, evaluate_retrieval
from .pipelines.index import Index, Match
from .pipelines.methods import METHODS, Channel, Method
from .pipelines.recognizer import Recognizer
from .pipelines.runner import Framing, NoContours, Runner
from .pipelines.vectorizer import Vectorizer
from .signatures.dogrsa import dogrsa, signature
from .signatures.joint import dogrsa_joint
from .signatures.polar import dogrsa_polar, polar_distance
from .torque.alignment import aligned
from .torque.descriptor import describe, mst
from .torque.detector import detect, mtp
from .torque.extrema import extrema
from .torque.forces import forces
from .torque.limit import lottery
from .torque.maps import torque_map, torque_sums
from .torque.naive import naive_torque_map, naive_torque_sums
from .torque.patches import Patches, default_scales, normalise, windows
from .torque.sampling import samples

__version__ = "0.2.0"

__all__ = [
    "METHODS",
    "Channel",
    "Edges",
    "Framing",
    "Index",
    "Match",
    "Method",
    "NoContours",
    "Patches",
    "Recognizer",
    "Runner",
    "UnreadableImage",
    "Vectorizer",
    "aligned",
    "default_scales",
    "dense_sift",
    "describe",
    "detect",
    "dogrsa",
    "dogrsa_joint",
    "dogrsa_polar",
    "edges",
    "evaluate_bullseye",
    "evaluate_recognition",
    "evaluate_retrieval",
    "extrema",
    "forces",
    "fuzzy_cmeans",
    "gradient",
    "grey",
    "intersection_distance",
    "kas",
    "kmeans",
    "llc",
    "llc_weights",
    "lloyd",
    "lottery",
    "memberships",
    "mst",
    "mtp",
    "naive_torque_map",
    "naive_torque_sums",
    "nearest",
    "normalise",
    "pegasos",
    "polar_distance",
    "pyramid_histogram",
    "read_image",
    "samples",
    "shape_context",
    "shrink",
    "signature",
    "spm",
    "strong_edges",
    "svm_scores",
    "torque_map",
    "torque_sums",
    "train_svm",
    "trim",
    "update_centres",
    "vlad",
    "windows",
]
