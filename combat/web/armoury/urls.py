from django.urls import URLPattern, URLResolver, include, path

from combat.web.armoury import edit_views, import_views, views

app_name = "armoury"

item_patterns = [
    path("", views.show_item, name="item"),
    path("edit/", edit_views.edit_item, name="edit_item"),
    path("copy/", edit_views.copy_item, name="copy_item"),
    path("delete/", edit_views.delete_item, name="delete_item"),
]
armoury_patterns: list[URLPattern | URLResolver] = [
    path("", views.browse_armoury, name="browse"),
    path("compare/", views.compare_items, name="compare"),
    path("cards/", views.print_cards, name="cards"),
    path("edit/", edit_views.edit_armoury, name="edit"),
    path("copy/", edit_views.copy_armoury, name="copy"),
    path("delete/", edit_views.delete_armoury, name="delete"),
    path("import/", import_views.upload_spreadsheet, name="import"),
    path("import/<int:upload_pk>/", import_views.preview_import, name="import_preview"),
    path("export.<slug:file_format>", import_views.export_armoury, name="export"),
    path("new/<slug:kind>/", edit_views.create_item, name="new_item"),
    path("preview/<slug:kind>/", edit_views.preview_item, name="preview"),
    path("items/<int:item_pk>/", include(item_patterns)),
]
urlpatterns = [
    path("", views.list_armouries, name="index"),
    path("new/", edit_views.create_armoury, name="new"),
    path("<int:pk>/", include(armoury_patterns)),
]
