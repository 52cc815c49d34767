"""The layers of a Shapefile, GeoPackage, FlatGeobuf or GeoParquet file, as GeoJSON's features."""

import json
import warnings
import zipfile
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
GEOARROW_TYPES = ("Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon")

Feature = dict[str, Any]


class TableLayer(NamedTuple):
    name: str
    geometry: str  # Such as "MultiPolygon Z", or "Unknown" where it is mixed.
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
            return [_parquet_layer(path)]
        return [layer for source in _gdal_sources(path) for layer in _gdal_layers(source)]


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
    except (RuntimeError, ValueError, OSError, LookupError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path}: {str(error).rstrip('.')}.") from None


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MAP_BYTES:
        raise InputError(f"{path} holds more than {MAX_MAP_BYTES >> 20} MiB, the limit. Cut out a part.")


def _gdal_sources(path: Path) -> list[str]:
    """GDAL's name for the file, or for each of those in a zip archive, whatever folder they are in."""
    if path.suffix.lower() != ".zip":
        _check_signature(path.name, read_start(path, 16))
        if path.suffix.lower() == ".shp" and not any(p.suffix.lower() == ".shx" for p in companions(path)):
            raise ValueError("a Shapefile is several files, and its .shx is not beside it")
        return [str(path.absolute())]
    with zipfile.ZipFile(path) as archive:
        _check_size(path, sum(member.file_size for member in archive.infolist()))
        names = [PurePosixPath(name) for name in sorted(archive.namelist())]
        # macOS adds a hidden "._" twin of each file.
        names = [name for name in names if name.suffix.lower() in SIGNATURES and name.name[0] != "."]
        for name in names:
            with archive.open(str(name)) as member:
                _check_signature(name.name, member.read(16))
    if not names:
        raise ValueError(f"it holds no {', '.join(SIGNATURES)} file. Unzip it, and open the map inside")
    return [f"/vsizip/{{{path.absolute().as_posix()}}}/{name}" for name in names]


def _check_signature(name: str, start: bytes) -> None:
    if not start.startswith(SIGNATURES[suffix := Path(name).suffix.lower()]):
        raise ValueError(f"{name} does not start as a {suffix} file does")


def _gdal_layers(source: str) -> Iterator[TableLayer]:
    import pyogrio

    for name, geometry in pyogrio.list_layers(source):
        if geometry and (info := pyogrio.read_info(source, name))["features"]:
            read = partial(_gdal_features, source, name)
            yield TableLayer(name, geometry, info["fields"].tolist(), info["crs"], info["features"], read)


def _gdal_features(source: str, layer: str) -> list[Feature]:
    from pyogrio.raw import read

    meta, numbers, wkb, arrays = read(source, layer, force_2d=True, return_fids=True, datetime_as_string=True)
    columns = [_gdal_column(array, dtype) for array, dtype in zip(arrays, meta["dtypes"], strict=True)]
    rows = (dict(zip(meta["fields"], row, strict=True)) for _, *row in zip(wkb, *columns, strict=True))
    return _features(numbers.tolist(), _from_wkb(wkb), list(rows))


def _gdal_column(array: np.ndarray, dtype: str) -> list[Any]:
    """Plain values. pyogrio turns whole numbers and booleans into floats, to mark empty cells with NaN."""
    if array.dtype.kind != "f":
        return [value.tolist() if isinstance(value, np.ndarray) else value for value in array.tolist()]
    restore = bool if dtype == "bool" else int if dtype.startswith("int") else float
    values = array.astype(str).astype(float) if array.dtype == np.float32 else array  # 4.7, not 4.69999981.
    return [restore(value) if value == value else None for value in values.tolist()]


def _parquet_layer(path: Path) -> TableLayer:
    from pyarrow import parquet

    file = parquet.ParquetFile(path)
    _check_size(path, sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)))
    geo = json.loads((file.metadata.metadata or {}).get(b"geo", "{}"))
    name, columns = geo.get("primary_column", "geometry"), file.schema_arrow.names
    if name not in columns:
        raise ValueError("it is Parquet with no geometry column, and so not GeoParquet")
    described = geo.get("columns", {}).get(name, {})
    crs = described.get("crs", "OGC:CRS84")
    wanted = [
        column for column in columns if column == name or column not in ("bbox", *geo.get("columns", ()))
    ]

    def read() -> list[Feature]:
        rows = _plain_table(file.read(wanted)).to_pylist()
        shapes, encoding = [row.pop(name) for row in rows], described.get("encoding", "WKB").lower()
        if encoding == "wkb":
            return _features(range(len(rows)), _from_wkb(np.array(shapes, object)), rows)
        kind = {each.lower(): each for each in GEOARROW_TYPES}[encoding]
        geometries = [shape and {"type": kind, "coordinates": _positions(shape)} for shape in shapes]
        return _features(range(len(rows)), geometries, rows)

    system = json.dumps(crs) if isinstance(crs, dict) else crs
    kinds = {kind.removeprefix("Multi") for kind in described.get("geometry_types", ())}
    return TableLayer(
        path.stem,
        kinds.pop() if len(kinds) == 1 else "Unknown",
        columns,
        system,
        file.metadata.num_rows,
        read,
    )


def _plain_table(table: Any) -> Any:
    """The Arrow table with decimals as floats, and times as text."""
    import pyarrow as pa

    for index, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type) or pa.types.is_temporal(field.type):
            plain = pa.float64() if pa.types.is_decimal(field.type) else pa.string()
            table = table.set_column(index, field.name, table[index].cast(plain))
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
