"""A headless Chromium that stays off the network."""

import os

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
         "disable-component-update", "disable-sync", "window-size=1400,900"]


def start_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.arguments.extend("--" + flag for flag in FLAGS + (["no-sandbox"] if os.geteuid() == 0 else []))
    return webdriver.Chrome(service=Service("chromedriver"), options=options)
