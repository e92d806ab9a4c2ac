"""Encounter state. Each rule system subclasses these types and implements their hooks."""

from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

import msgspec
from msgspec import Meta, Struct

from armoury.statlines.dice import Dice
from combat.rules.board import Board, Explosion, MapOverlay, Point
from combat.rules.dice import DiceRequest, DiceSource, Roll
from combat.rules.events import Event, Modifier, TextEvent
from combat.rules.exceptions import IllegalCommandError
from combat.rules.sheet import Item, Sheet

MAX_COMBATANTS = 200
MAX_DISTANCE = 100_000

Side = Literal["party", "enemy", "neutral"]
Role = Literal["player", "npc", "scenery"]
Status = Literal["preparing", "running", "closed"]


class HouseRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """House rules common to all systems. Forms are generated from the annotations."""

    draw_cost: Annotated[int, Meta(title="Actions to draw or change a weapon", ge=0, le=3)] = 1
    pair_two_handed: Annotated[bool, Meta(title="A two-handed weapon can be paired with another")] = False
    drops_at_zero: Annotated[
        bool, Meta(title="Damage can put someone out of action (off: it leaves 1, and the GM decides)")
    ] = True
    roll_off_ties: Annotated[
        bool, Meta(title="Ties in the turn order are rolled off (off: order of joining)")
    ] = True
    surprise: Annotated[bool, Meta(title="The surprised miss their first turn")] = True
    delay: Annotated[bool, Meta(title="Anyone can delay to later in the round")] = True
    flanking: Annotated[bool, Meta(title="A flanked target gets no cover")] = True
    smoke_rounds: Annotated[int, Meta(title="Rounds that a weapon's smoke lasts", ge=1, le=100)] = 3

    def list_conflicts(self) -> dict[str, str]:
        """Return error messages by field name. Only edits are checked, so stored conflicts still load."""
        return {}


class SightOverride(Struct, frozen=True, forbid_unknown_fields=True):
    """A GM override that makes `target_id` visible. It applies while both positions are unchanged."""

    target_id: str
    observer_position: Point
    target_position: Point


class Combatant[StateT = Any](Struct, kw_only=True, forbid_unknown_fields=True):
    """A character's per-encounter state. Without a map, `position.x` is the distance advanced."""

    id: str
    name: str
    sheet: Sheet
    role: Role = "npc"
    side: Side = "enemy"
    hidden: bool = False
    stats_visible: bool = False  # whether players may see the sheet's stats
    surprised: bool = False
    logged_missed_turns: int = 0  # missed turns that were logged in advance, during a secret turn
    remaining_actions: int = 0
    is_mid_turn: bool = False
    cover: str = ""
    position: Point = Point()
    last_seen_position: Point | None = None
    out_of_sight: bool = False
    last_seen_health_quarters: int | None = None  # set only while `out_of_sight`
    sight_override: SightOverride | None = None
    last_target_id: str = ""
    explosion: Explosion | None = None  # of scenery on a map

    @property
    def in_action(self) -> bool:
        return self.sheet.health > 0

    @property
    def stats_known(self) -> bool:
        return self.role == "player" or self.stats_visible

    @property
    def is_secret(self) -> bool:
        """Whether the combatant is hidden by the GM or has never been seen by the party."""
        return self.hidden or (
            self.last_seen_position is None and self.side != "party" and self.role != "player"
        )

    @property
    def is_unseen(self) -> bool:
        """Whether the combatant is currently out of the party's sight."""
        return self.out_of_sight and self.side != "party" and self.role != "player"

    @property
    def is_concealed(self) -> bool:
        """Whether players cannot see what this combatant is doing."""
        return self.is_secret or self.is_unseen

    @property
    def appears_in_action(self) -> bool:
        """`in_action` as last observed by the party."""
        if self.last_seen_health_quarters is not None and self.is_unseen:
            return self.last_seen_health_quarters > 0
        return self.in_action

    @property
    def apparent_position(self) -> Point:
        return (self.is_unseen and self.last_seen_position) or self.position

    def is_hostile_to(self, other: Combatant) -> bool:
        return self.side != other.side and self.side != "neutral" and other.side != "neutral"

    def begin_turn(self, state: StateT) -> str:
        """Set `remaining_actions`. Return the reason that the turn is missed, or an empty string."""
        self.remaining_actions = 1
        return ""

    def list_statuses(self, state: StateT) -> list[str]:
        """Return the publicly visible status labels, such as "aiming"."""
        return []

    def list_map_overlays(self, state: StateT) -> list[MapOverlay]:
        """Return the publicly visible map overlays, such as an overwatch zone."""
        return []

    def on_other_action(self) -> None:
        """Called when the combatant takes an action that is not system-specific."""

    def on_weapon_change(self) -> None:
        """Called when the held weapons change."""

    def on_move(self) -> None:
        """Called when the combatant moves."""
        self.cover = ""

    def on_visibility_change(self, state: StateT) -> None:
        """Called after visibility is recomputed."""

    def on_rest(self) -> None:
        """Called when the combatant is fully healed. Ends their conditions."""
        self.sheet.conditions = ""

    def on_resupply(self, weapon: Item) -> None:
        """Called when `weapon` is resupplied."""

    def copy_last_seen_fields(self, player_copy: Self) -> None:
        """Set the system-specific fields that players know of an unseen combatant on `player_copy`."""


class SmokeCloud(Struct, kw_only=True, forbid_unknown_fields=True):
    """Smoke left by a weapon. It has `center` on a map, and `positions` without one."""

    radius: int
    last_round: int
    center: Point | None = None
    positions: dict[str, float] = {}  # combatant id -> `position.x` at which the smoke reached them

    def covers(self, combatant: Combatant, position: Point | None = None) -> bool:
        """Without a map, return whether `combatant` (at `position`, if given) is still in the cloud."""
        origin = self.positions.get(combatant.id)
        return origin is not None and abs((position or combatant.position).x - origin) <= self.radius


class PromptChoice(Struct, forbid_unknown_fields=True):
    key: str
    label: str
    command: dict[str, object] | None = None
    modifiable_rolls: tuple[tuple[str, str], ...] = ()  # rolls of `command` that accept the GM's modifier


class Prompt(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A pending decision. With empty `text` it is a queued step, run once earlier prompts are answered."""

    combatant_id: str
    text: str
    choices: list[PromptChoice]
    kind: str = ""
    for_gm: bool = False

    def is_addressed_to(self, combatant: Combatant) -> bool:
        """Return whether this is a prompt for `combatant`, as opposed to a GM prompt or a queued step."""
        return self.combatant_id == combatant.id and bool(self.text) and not self.for_gm


# Declared covariant, which PEP 695 would not infer, so that shared code accepts any system's state.
# A method that takes a `CombatantT_co` is only ever given one of this state's own combatants.
CombatantT_co = TypeVar("CombatantT_co", bound=Combatant, default=Combatant, covariant=True)


class EncounterState(Struct, Generic[CombatantT_co], kw_only=True, forbid_unknown_fields=True):
    unit: ClassVar[str]
    cover_choices: ClassVar[tuple[tuple[str, str], ...]] = (("", "None"), ("heavy", "In cover"))
    characteristics: ClassVar[tuple[tuple[str, str], ...]]
    max_bonus: ClassVar[int] = 10
    min_approach_distance: ClassVar[int] = 1
    default_grid_size: ClassVar[int] = 1  # of a new map
    default_smoke_modifier: ClassVar[int] = -1  # of a new smoke shape

    house_rules: HouseRules
    opening_range: float
    status: Status = "preparing"
    round: int = 0
    combatants: dict[str, CombatantT_co] = {}
    turn_order: list[str] = []
    turn_queue: list[str] = []  # ids with a turn left this round; the first is active
    prompts: list[Prompt] = []
    distance_overrides: dict[str, float] = {}
    board: Board | None = None
    smoke_clouds: list[SmokeCloud] = []  # can include expired clouds; see `list_smoke_clouds`
    is_player_view: bool = False  # set by `build_player_view`

    def roll_test(
        self,
        context: RollContext[Self],
        combatant: CombatantT_co,  # type: ignore[misc]
        characteristic: str,
        modifiers: list[Modifier],
    ) -> bool:
        """Roll a test of `characteristic` and return whether it passed."""
        raise NotImplementedError

    def get_turn_priority(self, combatant: CombatantT_co) -> int:  # type: ignore[misc]
        """Return the turn order key. Higher values act first."""
        raise NotImplementedError

    def is_one_handed(self, weapon: Item) -> bool:
        return False

    def on_encounter_close(self, context: RollContext[Self]) -> None:
        """Called as the encounter closes."""

    def validate_removal(self, combatant: CombatantT_co) -> None:  # type: ignore[misc]
        """Raise `IllegalCommandError` if `on_encounter_close` still has a roll to make for `combatant`."""

    @property
    def active_combatant(self) -> CombatantT_co | None:
        return self.combatants[self.turn_queue[0]] if self.turn_queue else None

    def get_combatant(self, combatant_id: str) -> CombatantT_co:
        try:
            return self.combatants[combatant_id]
        except KeyError:
            raise IllegalCommandError("The selected combatant is not in this fight.") from None

    def has_visible_stats(self, combatant: Combatant) -> bool:
        return combatant.stats_known or not self.is_player_view

    def get_max_health_loss(self, combatant: Combatant) -> int:
        """Return the maximum health that damage can remove from `combatant`."""
        return (
            combatant.sheet.health if self.house_rules.drops_at_zero else max(0, combatant.sheet.health - 1)
        )

    def list_combatants(self) -> list[CombatantT_co]:
        """Return the combatants in turn order, followed by scenery sorted by name."""
        scenery = [combatant for combatant in self.combatants.values() if combatant.role == "scenery"]
        return [self.combatants[key] for key in self.turn_order] + sorted(
            scenery, key=lambda combatant: combatant.name
        )

    def list_smoke_clouds(self) -> list[SmokeCloud]:
        return [cloud for cloud in self.smoke_clouds if self.round <= cloud.last_round]

    def list_open_prompts(self) -> list[Prompt]:
        """Return the prompts before the first queued step. They can be answered in any order."""
        end = next((index for index, prompt in enumerate(self.prompts) if not prompt.text), len(self.prompts))
        return self.prompts[:end]

    def copy(self) -> Self:
        # The board is frozen and may be large, so it is shared.
        encoded = msgspec.msgpack.encode(msgspec.structs.replace(self, board=None))
        state_copy: Self = msgspec.msgpack.decode(encoded, type=type(self))
        state_copy.board = self.board
        return state_copy


@dataclass(frozen=True, slots=True)
class RollContext[StateT: EncounterState]:
    """A mutable state, its dice source and the events emitted so far."""

    state: StateT
    dice: DiceSource
    events: list[Event] = field(default_factory=list, kw_only=True)

    def log_text(
        self,
        combatant: Combatant | None,
        text: str,
        target: Combatant | None = None,
        *,
        detail: str = "",
        roll: Roll | None = None,
        is_secret: bool = False,
        is_routine: bool = False,
    ) -> None:
        """Append a `TextEvent`. It is secret if `combatant` is unseen or `target` is secret."""
        is_secret = is_secret or bool((combatant and combatant.is_unseen) or (target and target.is_secret))
        self.events.append(
            TextEvent(
                combatant.id if combatant else "",
                text,
                target.id if target else "",
                detail,
                roll,
                is_secret,
                is_routine=is_routine,
            )
        )

    def log_sheet_change(self, combatant: Combatant, text: str, detail: str = "") -> None:
        """Append a `TextEvent` that is secret unless the stats of `combatant` are known to players."""
        self.log_text(combatant, text, detail=detail, is_secret=not combatant.stats_known)

    def roll_dice(
        self,
        purpose: str,
        label: str,
        combatant: Combatant | None,
        count: int,
        sides: int,
        remaining_dice_count: int = 0,
    ) -> Roll:
        return self.dice.roll(
            DiceRequest(purpose, label, combatant.id if combatant else "", count, sides, remaining_dice_count)
        )

    def roll_sum(
        self, purpose: str, label: str, combatant: Combatant | None, dice: Dice
    ) -> tuple[Roll | None, int]:
        if not dice.count:
            return None, dice.bonus
        roll = self.roll_dice(purpose, label, combatant, dice.count, dice.sides)
        return roll, sum(roll.faces) + dice.bonus

    def prepend_prompts(self, *prompts: Prompt) -> None:
        """Insert `prompts` at the front of `state.prompts`."""
        self.state.prompts[:0] = prompts
