"""The D100 `Fire` command: its form, validation, previews, shot planning and resolution."""

from contextlib import suppress
from functools import partial
from itertools import cycle, islice

from msgspec.structs import replace

from combat.rules.board import MapOverlay, Point
from combat.rules.commands import map_overlays
from combat.rules.commands.base import CommandContext, create_choice, create_step
from combat.rules.commands.equipped_weapons import (
    add_weapon_field,
    can_pair_weapons,
    get_held_weapon,
    sort_by_readiness,
)
from combat.rules.commands.movement import Heading
from combat.rules.commands.targeting import (
    TargetedAction,
    add_group_field,
    add_sightline_fields,
    add_target_field,
    list_friendly_fire_warnings,
    list_target_candidates,
    log_attack,
)
from combat.rules.d100 import fire_modes, movement, nerve
from combat.rules.d100.blast import POINT_TARGET_ID, Blast, create_point_target, resolve_blast
from combat.rules.d100.blast_form import add_blast_fields
from combat.rules.d100.blast_odds import compute_blast_odds
from combat.rules.d100.modifiers import Volley, get_extreme_range, is_aimed, list_hit_modifiers
from combat.rules.d100.odds import PlannedVolleys, compute_fire_odds, get_expected_hits
from combat.rules.d100.rolls import HitTest, get_outcome_probability, get_target_number
from combat.rules.d100.sheet import HIT_LOCATIONS, HitLocation, Weapon
from combat.rules.d100.state import AimState, D100Combatant, D100State, FireMode, Pace
from combat.rules.d100.volleys import Shot, fire_volley, log_shots_at_allies
from combat.rules.events import Forecast
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.blast import list_explosion_warnings
from combat.rules.geometry.line_of_sight import Sightline
from combat.rules.geometry.measurement import measure_distance
from combat.rules.odds import Odds
from combat.rules.state import Combatant, EncounterState, Prompt

TargetSightlines = list[tuple[D100Combatant, Sightline]]


class Fire(TargetedAction[D100State, D100Combatant], kw_only=True, tag="fire"):
    """Fire one or both held weapons at `target` or its group, optionally moving in the same action.

    Without a map, `distance` is measured before the move. With one, it is measured from the destination.
    """

    label = "Fire"
    modifiable_rolls = (("attack", "The hit rolls"), ("damage", "Damage"), ("test", "The Nerve test"))

    mode: FireMode = "single"
    both: bool = False
    group: list[str] | None = None  # ids other than `target`; None selects everyone in the group area
    width: float | None = None  # GM override of the group width, in yards
    point: Point | None = None  # centre of the group area; None uses the target's position
    blind: bool = False
    moving: Pace = "still"
    heading: Heading = "sideways"
    path: list[Point] = []
    fire_first: bool = False
    has_moved: bool = False  # True in the follow-up command that fires after the move
    shots: int | None = None
    placed: HitLocation | None = None
    off_hand: bool = False
    off_mode: FireMode | None = None
    nerve: bool | None = None  # GM override of whether a Nerve test is required

    @property
    def moves_first(self) -> bool:
        return self.moving != "still" and not (self.fire_first or self.has_moved)

    @property
    def is_area_fire(self) -> bool:
        return self.mode == "full" or self.blind

    @classmethod
    def build_form(cls, state: D100State, shooter: D100Combatant, form: FormBuilder) -> bool:
        weapons = sorted(
            shooter.sheet.held_weapons,
            key=lambda weapon: not (shooter.aim and shooter.aim.weapon_id == weapon.id),
        )
        weapons = sort_by_readiness(weapons, partial(fire_modes.validate_weapon_ready, state, shooter))
        target = add_target_field(state, shooter, form) if weapons else None
        if target is None:
            return False
        form.is_default = True
        weapon = add_weapon_field(form, weapons, always=True)
        mode = fire_modes.add_mode_field(state.house_rules, weapon, form)
        if weapon.profile.is_thrown:
            form.label = "Throw"
        movement.add_movement_fields(state, form)
        # Without a map the fields must not depend on the move, or choosing one would reset them.
        firing_state = cls(actor=shooter.id, **form.values).get_firing_state(state) if state.board else state
        if weapon.profile.blast:
            add_blast_fields(firing_state, firing_state.get_combatant(shooter.id), target, form)
        else:
            _add_shot_fields(state, firing_state, shooter, target, weapons, weapon, mode, form)
        partial_command = cls(actor=shooter.id, **form.values)
        _add_shot_count_field(state, weapon, mode, partial_command, form)
        with suppress(IllegalCommandError):
            is_test_required = partial_command.requires_nerve_test(
                state, partial_command.list_sightlines(state)
            )
            # An unchanged value is not an override, so an earlier failure still restricts the targets.
            if (
                form.add_boolean(
                    "nerve",
                    "Nerve test",
                    is_test_required,
                    gm_only=True,
                    is_advanced=True,
                    dependency_key=f"{target.id} {is_test_required}",
                )
                == is_test_required
            ):
                form.values.pop("nerve", None)
        return True

    def validate(self, state: D100State) -> None:
        shooter = state.get_combatant(self.actor)
        volleys = self.list_volleys(state)
        sightlines = self.list_sightlines(state)
        self.validate_sightlines(state, sightlines, [volley.weapon for volley in volleys])
        if blast := self.plan_blast(state):
            blast.list_victims()  # raises if `group` has an unknown id
        if self.placed and self.is_area_fire:
            raise IllegalCommandError("A placed shot cannot be fired blind or on full auto.")
        if self.placed and not is_aimed(shooter, volleys[0], sightlines[0][0]):
            raise IllegalCommandError(
                f"A placed shot needs an action spent aiming at {sightlines[0][0].name}."
            )
        if self.nerve is not False:
            nerve.validate_targets_after_failure(
                self.get_firing_state(state), self.actor, self._get_known_target_distances(sightlines)
            )

    def validate_sightlines(
        self, state: D100State, sightlines: TargetSightlines, weapons: list[Weapon]
    ) -> None:
        shooter = state.combatants[self.actor]
        if self.moving != "still":
            movement.validate_single_action_move(state, shooter, self.moving, self.path)
        for target, sightline in sightlines:
            if self.blind and not _is_spotted(shooter, target):
                raise IllegalCommandError(
                    f"{target.name} has not been spotted. Blind fire requires a last seen position."
                )
            if not (sightline.is_clear or self.blind):
                name = "the marked point" if target.id == POINT_TARGET_ID else target.name
                hint = "" if weapons[0].profile.blast else " Firing blind is still possible."
                raise IllegalCommandError(f"{shooter.name} cannot see {name}.{hint}")
            for weapon in weapons:
                if sightline.distance > (maximum_range := get_extreme_range(weapon)):
                    raise IllegalCommandError(
                        f"{target.name} is beyond the {weapon.name}'s extreme range of {maximum_range} yards."
                    )
        width = self.get_group_width(state)
        if not state.board and sightlines[-1][1].distance - sightlines[0][1].distance > width:
            raise IllegalCommandError(
                f"A target group is at most {width:g} yards across, unless the GM rules otherwise."
            )

    def requires_nerve_test(self, state: D100State, sightlines: TargetSightlines) -> bool:
        if self.nerve is not None:
            return self.nerve
        return nerve.is_test_required(
            self.get_firing_state(state), self.actor, self._get_known_target_distances(sightlines)
        )

    def format_summary(self, state: D100State) -> str:
        if blast := self.plan_blast(state):
            return blast.format_summary()
        if self._is_mapless_move_first(state):
            distances = {target.id: sightline.distance for target, sightline in self.list_sightlines(state)}
            return f"After the move, the shot is at {distances[self.target]:g} {state.unit}."
        if not (state.board and self.is_area_fire):
            return ""
        side = state.combatants[self.actor].side
        names = (
            combatant.name + " (ally)" * (combatant.side == side)
            for combatant, _ in self.list_sightlines(state)
        )
        return f"In the group: {', '.join(names)}."

    def list_warnings(self, state: D100State) -> list[str]:
        victims = (
            blast.list_endangered_combatants()
            if (blast := self.plan_blast(state))
            else [shot.target for _, shots in self.plan_volleys(state) for shot in shots]
        )
        return [
            *list_friendly_fire_warnings(state.combatants[self.actor], victims),
            *list_explosion_warnings(self.get_firing_state(state), victims),
        ]

    def list_forecasts(self, state: D100State) -> list[Forecast]:
        """Return the forecast of `target` first, then those of the group and of any Nerve test."""
        sightlines, forecasts = self.list_sightlines(state), []
        for volley in self.list_volleys(state):
            shots = self.list_shots(state, volley, sightlines)
            for shot in shots[: len({other_shot.target.id for other_shot in shots})]:
                shot_count = sum(other_shot is shot for other_shot in shots)
                label = f"{shot.target.name}{f' ×{shot_count}' if shot_count > 1 else ''}"
                rating = f"{'a matched roll of ' if self.blind else ''}{shot.hit_test.chance} or under"
                label = f"{label} with the {volley.weapon.name}" if self.both else label
                forecasts.append(
                    Forecast(
                        label,
                        get_outcome_probability(shot.hit_test, "hit"),
                        shot.modifiers,
                        rating,
                        shot.target.id,
                    )
                )
        forecasts.sort(key=lambda forecast: forecast.target_id != self.target)
        if forecasts[0].target_id not in (self.target, POINT_TARGET_ID):
            name = self.get_target(state).name
            forecasts.insert(0, Forecast(name, 0, [], "every shot goes to someone nearer", self.target))
        if self.requires_nerve_test(state, sightlines):
            forecasts.append(
                state.forecast_test(state.combatants[self.actor], "nerve", self.get_gm_modifiers("test"))
            )
        return forecasts

    def compute_odds(self, state: D100State) -> Odds:
        shooter = state.combatants[self.actor]
        gm_modifiers = self.get_gm_modifiers("damage")
        odds = (
            compute_blast_odds(blast, gm_modifiers)
            if (blast := self.plan_blast(state))
            else compute_fire_odds(state, shooter, self.target, self.plan_volleys(state), gm_modifiers)
        )
        return (
            replace(odds, assumption="if Nerve holds")
            if self.requires_nerve_test(state, self.list_sightlines(state))
            else odds
        )

    def list_map_overlays(self, state: D100State) -> list[MapOverlay]:
        firing_state = self.get_firing_state(state)
        shooter, target = firing_state.get_combatant(self.actor), self.get_aim_target(state)
        weapon, position = get_held_weapon(shooter, self.weapon), self.get_aim_position(state, target)
        profile = weapon.profile
        # Nerve does not affect hit chances, but a failure in this round excludes some targets.
        single_target_command = replace(
            self,
            group=[],
            point=None,
            path=[],
            has_moved=True,
            nerve=shooter.nerve_failed_round == state.round,
        )
        return [
            *map_overlays.build_range_rings(
                shooter,
                short=profile.short,
                medium=profile.medium,
                long=profile.long,
                extreme=get_extreme_range(weapon),
            ),
            *(
                [map_overlays.build_area(self.point or position, self.get_group_width(state) / 2)]
                if self.is_area_fire
                else []
            ),
            *([map_overlays.build_blast_area(state, position, profile.blast)] if profile.blast else []),
            map_overlays.build_line_of_fire(
                state, shooter, position, self.get_sightline_to(firing_state, target, position)
            ),
            *map_overlays.build_path_overlays(state, state.get_combatant(self.actor), self.path),
            *map_overlays.build_target_markers(
                self.get_aim_position(state, combatant) for combatant, _ in self.list_sightlines(state)
            ),
            *map_overlays.build_chance_labels(firing_state, single_target_command),
        ]

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        state = context.state
        shooter, sightlines = state.combatants[self.actor], self.list_sightlines(state)
        if self._is_mapless_move_first(state):
            self._store_distance(state)
        elif not self.moves_first:
            self.store_last_target(state)
        if self.requires_nerve_test(state, sightlines) and not state.roll_test(
            context, shooter, "nerve", self.get_gm_modifiers("test")
        ):
            self._handle_nerve_failure(context, shooter, sightlines)
            return
        if self.moves_first:  # queue the shot, because an overwatch may interrupt the move
            shot = self._drop_distance_before_move(state)
            context.prepend_prompts(
                create_step(replace(shot, has_moved=True, path=[], nerve=False, out_of_turn=True))
            )
        else:
            self._resolve_volleys(context, shooter, sightlines)
        if self.moving != "still" and not self.has_moved:
            movement.move_combatant(context, shooter, self.moving, self.heading, self.path)

    def _resolve_volleys(
        self, context: CommandContext[D100State], shooter: D100Combatant, sightlines: TargetSightlines
    ) -> None:
        state = context.state
        target, volleys = self.get_aim_target(state), self.list_volleys(state)
        if target.id == POINT_TARGET_ID:
            log_attack(context, shooter, self._format_headline(volleys).removesuffix(" at"), None)
        else:
            log_attack(context, shooter, self._format_headline(volleys), target)
        planned_volleys = [(volley, self.list_shots(state, volley, sightlines)) for volley in volleys]
        keeps_aim = any(is_aimed(shooter, volley, target) and volley.mode == "single" for volley in volleys)
        if blast := self.plan_blast(state):
            resolve_blast(context, blast, self.get_gm_modifiers("damage"))
        else:
            self._fire_volleys(context, shooter, planned_volleys)
        shooter.aim = shooter.aim if keeps_aim else None
        shooter.fired_blind = self.blind

    def _fire_volleys(
        self, context: CommandContext[D100State], shooter: D100Combatant, planned_volleys: PlannedVolleys
    ) -> None:
        remaining_dice_count = sum(volley.shots for volley, _ in planned_volleys)
        first_event_index = len(context.events)
        for volley, shots in planned_volleys:
            fire_volley(
                context, shooter, volley, shots, remaining_dice_count, self.get_gm_modifiers("damage")
            )
            remaining_dice_count -= volley.shots
        log_shots_at_allies(context, shooter, first_event_index)

    def _handle_nerve_failure(
        self, context: CommandContext[D100State], shooter: D100Combatant, sightlines: TargetSightlines
    ) -> None:
        """Refund the action cost and prompt `shooter` to select a nearer target."""
        state, firing_state = context.state, self.get_firing_state(context.state)
        shooter.nerve_failed_round, shooter.last_target_id = state.round, ""
        shooter.remaining_actions += 0 if self.out_of_turn else self.get_action_cost(state)
        context.log_text(shooter, "cannot ignore the enemy close by")
        base_command = replace(self, group=[], point=None, placed=None, nerve=None, flanked=False)
        base_command = replace(base_command, distance=None, cover=None, in_sight=None, obscurity=None)
        choices = [
            create_choice(threat.id, f"Fire at {threat.name}", replace(base_command, target=threat.id))
            for threat in nerve.list_threats(
                firing_state, self.actor, self._get_known_target_distances(sightlines)
            )
            if self.blind
            or line_of_sight.can_see(firing_state, firing_state.get_combatant(self.actor), threat)
        ]
        text = "Nerve failed. Choose a nearer target."
        context.prepend_prompts(
            Prompt(shooter.id, text, [*choices, create_choice("decline", "Do something else")], "nerve")
        )

    def _format_headline(self, volleys: list[Volley]) -> str:
        weapon_names = " and ".join(
            volley.weapon.name
            + (
                ""
                if volley.mode == "single"
                else f" ({fire_modes.MODE_NAMES[volley.mode].lower()} {volley.shots})"
            )
            for volley in volleys
        )
        verb = "throws" if volleys[0].weapon.profile.is_thrown else "fires"
        return f"{verb} the {weapon_names}{' blind' if self.blind else ''} at"

    def get_firing_state(self, state: D100State) -> D100State:
        """Return a read-only state with the actor at the position that they fire from."""
        if not self.moves_first:
            return state
        if not state.board:
            state = replace(state, distance_overrides=dict(state.distance_overrides))
            self._store_distance(state)
        return movement.get_state_after_move(
            state, state.combatants[self.actor], self.moving, self.heading, self.path
        )

    def _is_mapless_move_first(self, state: D100State) -> bool:
        return self.moves_first and not state.board

    def _store_distance(self, state: D100State) -> None:
        """Record `distance` in `state`, so that the move starts from it."""
        if self.distance is not None:
            target = self.get_target(state)
            target = replace(target, position=self.get_aim_position(state, target))
            line_of_sight.set_distance_override(state, state.combatants[self.actor], target, self.distance)

    def _drop_distance_before_move(self, state: D100State) -> Fire:
        """Return this command without a `distance` that the move makes stale."""
        return replace(self, distance=None) if self._is_mapless_move_first(state) else self

    def get_aim_target(self, state: D100State) -> D100Combatant:
        """Return `target`, or a stand-in for `point` if a blast weapon is aimed at one."""
        if not (self.point and self._get_blast_radius(state)):
            return self.get_target(state)
        if not (state.board and state.board.contains(self.point)):
            raise IllegalCommandError("The marked point must be on the map.")
        return create_point_target(self.point)

    def get_sightline_to(
        self, state: EncounterState, other: Combatant, position: Point | None = None
    ) -> Sightline:
        sightline = super().get_sightline_to(state, other, position)
        return self.apply_sightline_overrides(sightline) if other.id == POINT_TARGET_ID else sightline

    def _get_blast_radius(self, state: D100State) -> int | None:
        return get_held_weapon(state.get_combatant(self.actor), self.weapon).profile.blast

    def plan_blast(self, state: D100State) -> Blast | None:
        """Return the attack as a `Blast`, or None if the weapon has no Blast radius."""
        if not (radius := self._get_blast_radius(state)):
            return None
        firing_state, sightlines = self.get_firing_state(state), self.list_sightlines(state)
        [volley] = self.list_volleys(state)
        return Blast(
            state=firing_state,
            shooter=firing_state.combatants[self.actor],
            weapon=volley.weapon,
            radius=radius,
            shot=self.list_shots(state, volley, sightlines)[0],
            distance=sightlines[0][1].distance,
            group_ids=self.group or [],
            target_cover=self.cover,
            is_flanking=self.flanked and state.house_rules.flanking,
        )

    def get_aim_position(self, state: D100State, target: D100Combatant) -> Point:
        """Return the position of `target`, or for blind fire at another side its `last_seen_position`."""
        is_guessed = self.blind and target.side != state.combatants[self.actor].side
        return (is_guessed and target.last_seen_position) or target.position

    def get_group_width(self, state: D100State) -> float:
        return self.width or state.house_rules.bursts.group_width

    def list_group_members(self, state: D100State, target: D100Combatant) -> list[D100Combatant]:
        """Return the other combatants in the group area, including allies and excluding secret ones."""
        if not state.board:
            return []
        state = self.get_firing_state(state)
        shooter = state.combatants[self.actor]
        weapons = shooter.sheet.held_weapons if self.both else [get_held_weapon(shooter, self.weapon)]
        centre = self.point or self.get_aim_position(state, target)
        maximum_range = min(map(get_extreme_range, weapons))
        return [
            other
            for other in state.list_combatants()
            if other is not shooter
            and other is not target
            and other.appears_in_action
            and not other.is_secret
            and measure_distance(centre, self.get_aim_position(state, other))
            <= self.get_group_width(state) / 2
            and line_of_sight.get_distance(state, shooter, other, self.get_aim_position(state, other))
            <= maximum_range
            and (_is_spotted(shooter, other) if self.blind else line_of_sight.can_see(state, shooter, other))
        ]

    def list_sightlines(self, state: D100State) -> TargetSightlines:
        """Return each combatant in the target group with their sightline, nearest first."""
        target = self.get_aim_target(state)
        group = {target.id: target}
        if self.group and not (self.is_area_fire or self._get_blast_radius(state)):
            raise IllegalCommandError(
                f"Only full auto and blind fire take a target group; the mode is {self.mode!r}."
            )
        if self.is_area_fire:
            others = (
                self.list_group_members(state, target)
                if self.group is None
                else map(state.get_combatant, self.group)
            )
            group |= {other.id: other for other in others if other.id != self.actor}
        firing_state, shot = self.get_firing_state(state), self._drop_distance_before_move(state)
        sightlines = [
            (
                combatant,
                shot.get_sightline_to(firing_state, combatant, self.get_aim_position(state, combatant)),
            )
            for combatant in group.values()
        ]
        if not state.board:  # distances to allies are rarely tracked, so one in the group is at the target's
            target_distance = sightlines[0][1].distance
            for member, sightline in sightlines[1:]:
                is_outside = abs(sightline.distance - target_distance) > self.get_group_width(state)
                if is_outside and member.side == state.combatants[self.actor].side:
                    sightline.distance = target_distance
        return sorted(sightlines, key=lambda entry: entry[1].distance)

    def _get_known_target_distances(self, sightlines: TargetSightlines) -> dict[str, float]:
        """Return distances by combatant id. Secret group members are omitted: they cause no Nerve test."""
        return {
            combatant.id: sightline.distance
            for combatant, sightline in sightlines
            if combatant.id == self.target or not combatant.is_secret
        }

    def plan_volleys(self, state: D100State) -> list[tuple[Volley, list[Shot]]]:
        sightlines = self.list_sightlines(state)
        return [(volley, self.list_shots(state, volley, sightlines)) for volley in self.list_volleys(state)]

    def list_volleys(self, state: D100State) -> list[Volley]:
        """Return one volley per weapon fired. Raise `IllegalCommandError` if a weapon cannot fire."""
        shooter = state.combatants[self.actor]
        weapon, held_weapon_ids = get_held_weapon(shooter, self.weapon), shooter.sheet.held_weapon_ids
        if not self.both:
            return [
                self._build_volley(
                    state, weapon, self.mode, self.shots, self.off_hand or weapon.id != held_weapon_ids[0]
                )
            ]
        if len(held_weapon_ids) < 2:
            raise IllegalCommandError(f"{shooter.name} holds only one weapon.")
        other_weapon = get_held_weapon(
            shooter, held_weapon_ids[1] if weapon.id == held_weapon_ids[0] else held_weapon_ids[0]
        )
        if not can_pair_weapons(state, weapon, other_weapon):
            raise IllegalCommandError(
                f"A two-handed weapon cannot be paired: {weapon.name} with {other_weapon.name}."
            )
        sizes = fire_modes.get_burst_sizes(state.house_rules, other_weapon)
        mode = self.off_mode or (self.mode if self.mode in sizes else next(iter(sizes)))
        shots = self.shots if mode == self.mode and self.shots in sizes.get(mode, ()) else None
        second_volley = self._build_volley(
            state, other_weapon, mode, shots, other_weapon.id != held_weapon_ids[0]
        )
        second_volley.placed = None  # a placed shot requires an aim, which only the first weapon has
        return [
            self._build_volley(state, weapon, self.mode, self.shots, weapon.id != held_weapon_ids[0]),
            second_volley,
        ]

    def _build_volley(
        self, state: D100State, weapon: Weapon, mode: FireMode, shot_count: int | None, off_hand: bool
    ) -> Volley:
        fire_modes.validate_weapon_ready(state, state.combatants[self.actor], weapon)
        if weapon.profile.blast and (self.both or self.blind or self.placed):
            usage = "with a second weapon" if self.both else "blind" if self.blind else "for a placed shot"
            raise IllegalCommandError(f"The {weapon.name} has a blast, so it cannot be used {usage}.")
        return Volley(
            weapon=weapon,
            mode=mode,
            shots=fire_modes.get_shot_count(state.house_rules, weapon, mode, shot_count),
            moving=self.moving,
            off_hand=off_hand,
            is_paired=self.both,
            blind=self.blind,
            placed=self.placed,
        )

    def list_shots(self, state: D100State, volley: Volley, sightlines: TargetSightlines) -> list[Shot]:
        """Return the shots of `volley` in firing order, cycling through the target group."""
        shooter, gm_modifiers = state.combatants[self.actor], self.get_gm_modifiers("attack")
        if not (volley.mode == "full" or volley.blind):
            sightlines = [entry for entry in sightlines if entry[0].id in (self.target, POINT_TARGET_ID)]
        shots = []
        for target, sightline in sightlines[: volley.shots]:
            modifiers = apparent_modifiers = list_hit_modifiers(
                state, shooter, volley, target, sightline, gm_modifiers
            )
            target_has_moved = self.get_aim_position(state, target) != target.position
            if self.blind and target.apparent_pace != target.pace:
                apparent_modifiers = list_hit_modifiers(
                    state,
                    shooter,
                    volley,
                    replace(target, pace=target.apparent_pace),
                    sightline,
                    gm_modifiers,
                )
                modifiers = apparent_modifiers if target_has_moved else modifiers
            hit_test = HitTest(
                get_target_number(modifiers),
                state.house_rules.automatic,
                volley.mode == "full",
                self.blind,
                target_has_moved,
            )
            shots.append(Shot(target, modifiers, hit_test, sightline.cover, apparent_modifiers))
        return list(islice(cycle(shots), volley.shots))


def find_best_burst_size(state: D100State, command: Fire, sizes: range) -> int:
    """Return the smallest of `sizes` that maximises the expected hits of `command`."""
    best_size, maximum_hits = sizes.start, 0.0
    with suppress(IllegalCommandError):
        for size in sizes:
            hits = get_expected_hits(replace(command, shots=size).plan_volleys(state))
            if not hits:
                break
            if hits > maximum_hits + 1e-9:
                best_size, maximum_hits = size, hits
    return best_size


def _add_shot_fields(
    state: D100State,
    firing_state: D100State,
    shooter: D100Combatant,
    target: D100Combatant,
    weapons: list[Weapon],
    weapon: Weapon,
    mode: FireMode,
    form: FormBuilder,
) -> None:
    is_out_of_sight = not line_of_sight.can_see(firing_state, firing_state.get_combatant(shooter.id), target)
    blind = form.add_boolean(
        "blind",
        "Fire blind",
        is_out_of_sight,
        is_advanced=not is_out_of_sight,
        per_target=True,
        dependency_key=str(is_out_of_sight),
    )
    sightline = line_of_sight.get_sightline(
        firing_state,
        firing_state.get_combatant(shooter.id),
        target,
        target.last_seen_position if blind else None,
    )
    add_sightline_fields(state, form, sightline, target.id)
    _add_hand_fields(state, shooter, weapons, weapon, form)
    if mode == "full" or blind:
        _add_group_fields(state, shooter, target, form)
    elif shooter.aim == AimState(target.id, weapon.id):
        location_choices = [
            ("", "Anywhere"),
            *((location, location.capitalize()) for location in HIT_LOCATIONS),
        ]
        form.values["placed"] = (
            form.add_choice("placed", "Place the shot", location_choices, per_target=True) or None
        )


def _add_hand_fields(
    state: D100State, shooter: D100Combatant, weapons: list[Weapon], weapon: Weapon, form: FormBuilder
) -> None:
    if len(weapons) == 1:
        form.add_boolean("off_hand", "Use the off hand", is_advanced=True)
    elif not any(held.profile.blast for held in weapons) and form.add_boolean("both", "Fire both weapons"):
        other_weapon = next(candidate for candidate in weapons if candidate is not weapon)
        choices = [
            (mode, fire_modes.MODE_NAMES[mode])
            for mode in fire_modes.get_burst_sizes(state.house_rules, other_weapon)
        ]
        mode = form.values["mode"]
        form.add_choice_if_several(
            "off_mode", f"{other_weapon.name} mode", choices, mode, dependency_key=f"{other_weapon.id} {mode}"
        )


def _add_group_fields(
    state: D100State, shooter: D100Combatant, target: D100Combatant, form: FormBuilder
) -> None:
    width = state.house_rules.bursts.group_width
    form.add_decimal("width", "Group width (yd)", 1, 1000, width, gm_only=True, is_advanced=True)
    if state.board:
        form.add_point("point", "Middle of the group", is_advanced=True, dependency_key=target.id)
    group_members = Fire(actor=shooter.id, **form.values).list_group_members(state, target)
    if others := [
        (other, label) for other, label in list_target_candidates(state, shooter) if other is not target
    ]:
        add_group_field(state, form, "Also in the group", others, group_members, target.id)


def _add_shot_count_field(
    state: D100State, weapon: Weapon, mode: FireMode, partial_command: Fire, form: FormBuilder
) -> None:
    sizes = fire_modes.get_usable_burst_sizes(state.house_rules, weapon, mode)
    if len(sizes) > 1:
        best_size = find_best_burst_size(state, partial_command, sizes)
        form.add_integer(
            "shots",
            "Shots",
            sizes.start,
            sizes[-1],
            best_size,
            dependency_key=f"{weapon.id} {mode} {best_size} {sizes[-1]}",
            per_target=True,
        )


def _is_spotted(shooter: D100Combatant, other: D100Combatant) -> bool:
    return other.side == shooter.side or other.last_seen_position is not None
