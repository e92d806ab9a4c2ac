"""The visitors that may access each named URL. A URL without a rule fails the tests.

URL arguments come from `AccessFixture.arguments`. A rule can override them and add a `query`; its values
are format strings over those arguments.
"""

from dataclasses import dataclass

OWNER, PLAYER, SCREEN, ADMIN = {"gm"}, {"player"}, {"screen"}, {"admin"}
GMS = OWNER | {"co-gm"}
CURATORS = ADMIN | {"curator"}
SIGNED_IN = GMS | CURATORS | {"another gm"}
ANYONE = SIGNED_IN | PLAYER | SCREEN | {"stranger", "freed seat"}
NOBODY = set()
BY_ROLE = {"gm": GMS, "player": PLAYER, "screen": SCREEN}


@dataclass
class Rule:
    name: str
    allowed: set[str]
    arguments: dict[str, str]


def build_rules(allowed, namespace, names, **arguments):
    return [Rule(f"{namespace}:{name}".lstrip(":"), allowed, arguments) for name in names.split()]


def build_role_rules(namespace, names):
    return [
        rule
        for role, allowed in BY_ROLE.items()
        for rule in build_rules(allowed, namespace, names, role=role)
    ]


def format_admin_url_names(model, pages="changelist add history delete change"):
    return " ".join(f"{model}_{page}" for page in pages.split())


ARMOURY_EDITING = "edit delete import new_item preview edit_item copy_item delete_item"
SITE_ARMOURY = {"pk": "{site_armoury}", "item_pk": "{site_item}"}

RULES = [
    *build_rules(ANYONE, "", "home health favicon login logout signup"),
    *build_rules(ANYONE, "", "demo", key="d6"),
    *build_rules(SIGNED_IN, "", "account"),
    *build_rules(NOBODY, "", "first_admin", token="{invalid_token}"),
    *build_rules(SIGNED_IN, "campaigns", "list"),
    *build_rules(GMS, "campaigns", "detail rest settings house_rules"),
    *build_rules(OWNER, "campaigns", "use_armoury"),
    *build_rules(GMS, "sheets", "list create copy set_archived"),
    *build_rules(GMS | PLAYER, "sheets", "detail edit inventory command"),
    *build_rules(GMS, "sheets", "detail edit inventory command", key="{enemy}"),
    *build_rules(GMS, "encounter_setup", "create add notes"),
    *build_rules(GMS, "encounter_setup", "encounter", encounter_id="{planned_encounter}"),
    *build_rules(GMS, "play", "encounter"),
    *build_rules(PLAYER, "play", "phone"),
    *build_rules(SCREEN, "play", "screen"),
    *build_rules(ANYONE, "play", "manifest"),
    *build_role_rules("play", "panel act older_entries poll"),
    *build_rules(NOBODY, "play", "panel act", role="player", encounter_id="{planned_encounter}"),
    *build_rules(GMS | PLAYER, "reference", "rules"),
    *build_rules(GMS, "simulator", "page progress cancel sample"),
    *build_role_rules("reports", "summary markdown csv"),
    *build_rules(GMS, "maps", "list edit preview rename delete choose place door"),
    *build_rules(GMS | PLAYER | SCREEN, "maps", "image", key="{image}"),
    *build_rules(GMS, "maps", "image", key="{unseen_image}"),
    *build_rules(
        GMS, "seats", "invite players free transfer assign_character unassign_character replace_link"
    ),
    *build_rules(
        GMS, "seats", "select_address list_requests approve_request decline_request", request_id="1"
    ),
    *build_rules(OWNER, "seats", "remove_co_gm replace_link", which="co-gm"),
    *build_rules(PLAYER, "seats", "another_character"),
    *build_rules(ANYONE, "seats", "join", token="{join_token}"),
    *build_rules(ANYONE, "seats", "accept_transfer", token="{transfer_token}"),
    *build_rules(ANYONE, "seats", "screen", token="{screen_token}"),
    *build_rules(SIGNED_IN, "seats", "co_gm", token="{co_gm_token}"),
    *build_rules(NOBODY, "seats", "join accept_transfer screen co_gm", token="{invalid_token}"),
    *build_rules(NOBODY, "seats", "screen co_gm", token="{join_token}"),
    *build_rules(ANYONE, "campaign_files", "progress", token="{invalid_token}"),
    *build_rules(SIGNED_IN, "campaign_files", "import"),
    *build_rules(SIGNED_IN, "trash", "list"),
    *build_rules(GMS, "campaign_files", "export"),
    *build_rules(GMS, "trash", "delete_character delete_encounter"),
    *build_rules(OWNER, "trash", "delete_campaign"),
    *build_rules(GMS, "trash", "restore", kind="character", pk="{deleted_character}"),
    *build_rules(OWNER, "trash", "restore", kind="campaign", pk="{deleted_campaign}"),
    *build_rules(SIGNED_IN | PLAYER, "armoury", "index"),
    *build_rules(SIGNED_IN, "armoury", "new"),
    *build_rules(GMS | PLAYER, "armoury", "browse compare cards export item", query="item={item_pk}"),
    *build_rules(GMS | PLAYER, "odds", "ranges", query="item={item_pk}"),
    *build_rules(GMS, "armoury", "copy"),
    *build_rules(OWNER, "armoury", f"{ARMOURY_EDITING} import_preview"),
    *build_rules(CURATORS, "armoury", ARMOURY_EDITING, **SITE_ARMOURY),
    *build_rules(ANYONE, "admin", "login"),
    *build_rules(CURATORS, "admin", "index logout password_change password_change_done jsi18n"),
    *build_rules(CURATORS, "admin", "app_list", app_label="armoury"),
    *build_rules(CURATORS, "admin", format_admin_url_names("armoury_armoury"), object_id="{site_armoury}"),
    *build_rules(CURATORS, "admin", format_admin_url_names("armoury_item"), object_id="{site_item}"),
    *build_rules(
        ADMIN, "admin", format_admin_url_names("armoury_armoury", "history delete change"), object_id="{pk}"
    ),
    *build_rules(ADMIN, "admin", format_admin_url_names("auth_group"), object_id="{group}"),
    *build_rules(
        ADMIN,
        "admin",
        f"auth_user_password_change {format_admin_url_names('accounts_user')}",
        object_id="{user_id}",
    ),
    *build_rules(
        ADMIN,
        "admin",
        format_admin_url_names("accounts_sitepolicy", "add history delete change"),
        object_id="1",
    ),
    *build_rules(CURATORS, "admin", "accounts_sitepolicy_changelist"),  # only a redirect
    *build_rules(ADMIN, "admin", format_admin_url_names("campaigns_campaign"), object_id="{campaign_id}"),
    *build_rules(
        ADMIN, "admin", format_admin_url_names("characters_character"), object_id="{deleted_character}"
    ),
    *build_rules(ADMIN, "admin", format_admin_url_names("encounters_encounter"), object_id="{encounter_id}"),
    *build_rules(ADMIN, "admin", "autocomplete"),
    *build_rules(
        CURATORS, "admin", "view_on_site", content_type_id="{campaign_type}", object_id="{campaign_id}"
    ),
]
