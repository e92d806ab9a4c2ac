LAZY_MODULES = {"PIL", "segno", "openpyxl", "clevercsv", "bs4"}


def test_file_and_image_libraries_are_not_imported_at_startup(server):
    module_names = server.run_python(
        "import sys, gunfight_site.asgi, gunfight_site.urls; print(*sys.modules)"
    ).split()
    assert "combat.web.maps.forms" in module_names
    assert LAZY_MODULES.isdisjoint(module_names)
