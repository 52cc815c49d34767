"""The layers of a Shapefile, GeoPackage, FlatGeobuf or GeoParquet file, as GeoJSON's features."""

import json
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import shapely

from vkcity.errors import InputError
from vkcity.formats.map_bytes import MAX_MAP_BYTES, companions, read_start
from vkcity.scene.settings import MAX_BUILDINGS

# GDAL goes by content, and some of its formats name other files or servers. So each must start as it should.
SIGNATURES = {".shp": b"\0\0\x27\x0a", ".gpkg": b"SQLite format 3", ".fgb": b"fgb"}
PARQUET_SUFFIXES = (".parquet", ".geoparquet")
TABLE_SUFFIXES = (*SIGNATURES, *PARQUET_SUFFIXES, ".zip")
KINDS = ("Point", "LineString", "Polygon")  # By their dimension.
GEOARROW_TYPES = {name.lower(): name for kind in KINDS for name in (kind, f"Multi{kind}")}
EXACT = 2**53  # A float holds every whole number below this.

Feature = dict[str, Any]


class TableLayer(NamedTuple):
    name: str
    geometry: str  # One of KINDS. Where they are mixed, it is the last of them that occurs.
    columns: list[str]
    crs: str | None
    rows: int
    read: Callable[[], list[Feature]]


def find_layers(path: Path) -> list[TableLayer]:
    """The layers that have geometry. None is read yet."""
    is_parquet = path.suffix.lower() in PARQUET_SUFFIXES
    if not find_spec(library := "pyarrow" if is_parquet else "pyogrio"):
        raise InputError(f"Reading {path} needs {library}: pip install 'vkcity[gis]'.")
    if not read_start(path, 1):
        raise InputError(f"{path} is empty.")
    _check_size(path, sum(each.stat().st_size for each in (path, *companions(path))))
    with _reading(path):
        if is_parquet:
            return [*_parquet_layers(path)]
        found = [
            (label, each) for label, source in _gdal_sources(path).items() for each in _gdal_layers(source)
        ]
    counts = Counter(layer.name for _, layer in found)
    # Namesakes in a zip are told apart by their files.
    return [
        each._replace(name=f"{label}:{each.name}") if counts[each.name] > 1 else each for label, each in found
    ]


def read_layer(path: Path, layer: TableLayer) -> list[Feature]:
    if layer.rows > MAX_BUILDINGS:
        raise InputError(f"{path} has more than {MAX_BUILDINGS:,} features, the limit. Cut out a part.")
    with _reading(path):
        return layer.read()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # GDAL warns of what we repair and count.
            yield
    except InputError:
        raise
    except UnicodeDecodeError as error:
        raise InputError(
            f"Cannot read {path}: its text is not {error.encoding}, as it claims. In a Shapefile, write "
            "the right encoding, such as CP1252, in the .cpg file."
        ) from None
    except (RuntimeError, ValueError, OSError, LookupError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path}: {str(error).rstrip('.')}.") from None


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MAP_BYTES:
        raise InputError(f"{path} holds more than {MAX_MAP_BYTES >> 20} MiB, the limit. Cut out a part.")


def _gdal_sources(path: Path) -> dict[str, str]:
    """GDAL's name for the file, or for each of those in a zip archive, by its own name."""
    if path.suffix.lower() != ".zip":
        _check_start(path.name, read_start(path, 16))
        _check_companions(path.name, [each.name for each in companions(path)])
        if "!" in (source := str(path.absolute())):
            raise ValueError('pyogrio takes a "!" in a path for the end of an archive\'s name. Rename it')
        return {path.name: source}
    with zipfile.ZipFile(path) as archive:
        _check_size(path, sum(member.file_size for member in archive.infolist()))
        members = [PurePosixPath(name) for name in sorted(archive.namelist())]
        # macOS adds a hidden "._" twin of each file.
        names = [str(each) for each in members if each.suffix.lower() in SIGNATURES and each.name[0] != "."]
        for name in names:
            with archive.open(name) as member:
                _check_start(name, member.read(16))
            _check_companions(name, archive.namelist())
    if not names:
        raise ValueError("it holds no .shp, .gpkg or .fgb file. Unzip it, and open the map inside")
    return {name: f"/vsizip/{{{path.absolute().as_posix()}}}/{name}" for name in names}


def _check_companions(name: str, beside: list[str]) -> None:
    """Refuse a Shapefile without its index, or without its table, which has the heights."""
    stem, _, suffix = name.lower().rpartition(".")
    for needed in (".shx", ".dbf") if suffix == "shp" else ():
        if stem + needed not in map(str.lower, beside):
            raise ValueError(f"a Shapefile is several files, and its {needed} is not beside it")


def _check_start(name: str, start: bytes) -> None:
    if not start.startswith(SIGNATURES[suffix := Path(name).suffix.lower()]):
        raise ValueError(f"{name} does not start as a {suffix} file does")


def _kind(declared: list[str], wkb: Callable[[], Any]) -> str | None:
    """The highest of KINDS among the declared types or, if one is vague, among the geometries; or None."""
    if declared and all(any(kind in name for kind in KINDS) for name in declared):
        return next(kind for kind in reversed(KINDS) if kind in str(declared))
    dimension = shapely.get_dimensions(shapely.from_wkb(wkb(), on_invalid="fix")).max()
    return KINDS[dimension] if dimension >= 0 else None


def _gdal_layers(source: str) -> Iterator[TableLayer]:
    import pyogrio

    for name, geometry in pyogrio.list_layers(source):
        info = pyogrio.read_info(source, name)
        if geometry and info["features"] and (kind := _kind([geometry], partial(_gdal_wkb, source, name))):
            read = partial(_gdal_features, source, name)
            yield TableLayer(name, kind, info["fields"].tolist(), info["crs"], info["features"], read)


def _gdal_wkb(source: str, layer: str) -> np.ndarray:
    import pyogrio.raw

    return pyogrio.raw.read(source, layer, columns=[], force_2d=True, max_features=MAX_BUILDINGS)[2]


def _gdal_features(source: str, layer: str) -> list[Feature]:
    import pyogrio.raw

    read = partial(pyogrio.raw.read, source, layer, force_2d=True, datetime_as_string=True)
    meta, numbers, wkb, arrays = read(return_fids=True)
    columns = []
    for name, dtype, array in zip(meta["fields"], meta["dtypes"], arrays, strict=True):
        columns.append(values := _gdal_column(array, dtype))
        if array.dtype.kind == "f" and dtype == "int64" and len(long := np.flatnonzero(abs(array) >= EXACT)):
            # Read without the empty cells, long ids keep their last digits.
            (exact,) = read(fids=numbers[long], columns=[name], read_geometry=False)[3]
            for row, value in zip(long.tolist(), exact.tolist(), strict=True):
                values[row] = value
    rows = (dict(zip(meta["fields"], row, strict=True)) for _, *row in zip(wkb, *columns, strict=True))
    return _features(numbers.tolist(), _from_wkb(wkb), list(rows))


def _gdal_column(array: np.ndarray, dtype: str) -> list[Any]:
    """Plain values. pyogrio turns whole numbers and booleans into floats, to mark empty cells with NaN."""
    if array.dtype.kind != "f":
        return [value.tolist() if isinstance(value, np.ndarray) else value for value in array.tolist()]
    restore = bool if dtype == "bool" else int if dtype.startswith("int") else float
    values = array.astype(str).astype(float) if array.dtype == np.float32 else array  # 4.7, not 4.69999981.
    return [restore(value) if value == value else None for value in values.tolist()]


def _parquet_layers(path: Path) -> Iterator[TableLayer]:
    """Its one layer, unless it has no geometry."""
    from pyarrow import parquet

    file = parquet.ParquetFile(path)
    _check_size(path, sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)))
    geo = json.loads((file.metadata.metadata or {}).get(b"geo", "{}"))
    name, columns = geo.get("primary_column", "geometry"), file.schema_arrow.names
    if name not in columns:
        raise ValueError("it is Parquet with no geometry column, and so not GeoParquet")
    described = geo.get("columns", {}).get(name, {})
    crs, encoding = described.get("crs", "OGC:CRS84"), described.get("encoding", "WKB").lower()
    wanted = [
        column for column in columns if column == name or column not in ("bbox", *geo.get("columns", ()))
    ]

    def read() -> list[Feature]:
        rows = _plain_table(file.read(wanted)).to_pylist()
        shapes = [row.pop(name) for row in rows]
        if encoding == "wkb":
            return _features(range(len(rows)), _from_wkb(np.array(shapes, object)), rows)
        kind = GEOARROW_TYPES[encoding]
        geometries = [shape and {"type": kind, "coordinates": _positions(shape)} for shape in shapes]
        return _features(range(len(rows)), geometries, rows)

    system = json.dumps(crs) if isinstance(crs, dict) else crs
    declared = described.get("geometry_types", []) if encoding == "wkb" else [GEOARROW_TYPES[encoding]]
    batches, count = file.iter_batches(MAX_BUILDINGS, columns=[name]), file.metadata.num_rows
    if count and (geometry := _kind(declared, lambda: next(batches)[0].to_pylist())):
        yield TableLayer(path.stem, geometry, columns, system, count, read)


def _plain_table(table: Any) -> Any:
    """The Arrow table with times as text, and decimals and short floats as the floats that they print as."""
    import pyarrow as pa

    for index, field in enumerate(table.schema):
        is_number = pa.types.is_decimal(field.type) or pa.types.is_float32(field.type)
        if is_number or pa.types.is_temporal(field.type):
            text = table[index].cast(pa.string())
            table = table.set_column(index, field.name, text.cast(pa.float64()) if is_number else text)
    return table


def _positions(nested: Any) -> Any:
    """GeoJSON's coordinates from GeoArrow's, whose points are structs."""
    return (nested["x"], nested["y"]) if isinstance(nested, dict) else [*map(_positions, nested)]


def _from_wkb(wkb: np.ndarray) -> list[Any]:
    texts = shapely.to_geojson(shapely.from_wkb(wkb, on_invalid="fix"))
    return [text and json.loads(text) for text in texts]


def _features(numbers: Any, geometries: list[Any], rows: list[dict[str, Any]]) -> list[Feature]:
    found = zip(numbers, geometries, rows, strict=True)
    return [{"fid": number, "geometry": geometry, "properties": row} for number, geometry, row in found]
