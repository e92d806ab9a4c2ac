"""Renders the static layer of the map: ground, walls, doors, cover and smoke."""

from collections import defaultdict
from functools import lru_cache

from django.urls import reverse

from combat.campaigns.permissions import Viewer
from combat.rules.board import MAX_SHAPES, Board, Point, Shape
from combat.web.fragments import FragmentCollection, render_fragment
from combat.web.presenters.map_canvas import Canvas


def render_terrain(board: Board, campaign_id: int, *, small: bool = False) -> str:
    """Return an <svg> element without ids, so that a page can contain several."""
    return _render_terrain_svg(board.interned, _get_image_url(board, campaign_id, small), has_ids=False)


def render_terrain_fragment(board: Board, viewer: Viewer) -> dict[str, str]:
    image_url = _get_image_url(board, viewer.campaign.pk, viewer.role == "player")
    return {"map-terrain": _render_terrain_svg(board.interned, image_url, has_ids=True)}


def _get_image_url(board: Board, campaign_id: int, is_small: bool) -> str:
    size = "small" if is_small else "full"
    return board.image_key and reverse("maps:image", args=[campaign_id, board.image_key, size])


@lru_cache(64)
def _render_terrain_svg(board: Board, image_url: str, *, has_ids: bool) -> FragmentCollection:
    """The doors are the collection's children, so a door that opens is pushed without the other shapes."""
    canvas = Canvas.for_board(board)
    # Shapes of one kind share a <path>, which bounds the element count.
    paths: dict[str, list[str]] = defaultdict(list)
    grounds, doors = [], dict[str, str]()
    for index, shape in enumerate(board.shapes):
        outline = canvas.format_line(shape.points, closed=shape.is_area or _is_loop(shape))
        if shape.kind == "ground":
            grounds.append((shape.surface, outline))
        elif shape.kind == "door":
            element_id = f"map-door-{index}"
            leaf = canvas.format_line(_get_open_door_line(shape)) if shape.open else outline
            doors[element_id] = _render_door(element_id if has_ids else "", index, outline, leaf)
        elif shape.kind == "cover":
            paths[f"{shape.grade or 'light'} {'solid' if _is_loop(shape) else 'low'}"].append(outline)
        else:
            paths[shape.kind].append(outline)
    walls, smoke_html = (
        "".join(paths.pop("wall", ())),
        render_fragment("map/smoke", outlines=paths.pop("smoke", ())),
    )
    covers = [(css_class, "".join(outlines)) for css_class, outlines in paths.items()]
    layers_html = render_fragment(
        "map/terrain",
        board=board,
        canvas=canvas,
        image_url=image_url,
        grounds=grounds,
        covers=covers,
        walls=walls,
    )
    prefix = f'<svg class="terrain" viewBox="{canvas.view_box}" aria-hidden="true">{layers_html}'
    suffix = f"{smoke_html}</svg>"
    if has_ids:
        prefix, suffix = f'<svg id="map-terrain">{prefix}', f"{suffix}</svg>"
    return FragmentCollection(prefix, doors, suffix)


@lru_cache(MAX_SHAPES)
def _render_door(element_id: str, index: int, outline: str, leaf: str) -> str:
    return render_fragment("map/door", element_id=element_id, index=index, outline=outline, leaf=leaf)


def _is_loop(shape: Shape) -> bool:
    return shape.points[0] == shape.points[-1]


def _get_open_door_line(door: Shape) -> tuple[Point, Point]:
    hinge, latch = door.points[0], door.points[-1]
    delta_x, delta_y = latch.x - hinge.x, latch.y - hinge.y
    return hinge, Point(hinge.x + delta_x * 0.2 - delta_y * 0.7, hinge.y + delta_y * 0.2 + delta_x * 0.7)
